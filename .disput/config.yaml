# yaml-language-server: $schema=../schemas/config.schema.json
version: 1
order: panel

# All are language models, started by hand. None is a person or a script.
# The runner gives each approver a seat, leaves its brief there and waits. A fresh instance of a model then plays in that
# seat, and makes the file .git/ended when it has finished.
participants:
  - { name: implementer, role: implementer, agent: manual }
  - name: reviewer
    role: reviewer
    command: &seat [sh, -c, "rm -f .git/ended; cat > .git/brief.md; until [ -e .git/ended ]; do sleep 1; done"]
  - { name: auditor, role: auditor, command: *seat }

roles:
  implementer: { writes: ["**"] }
  reviewer: { approves: true }
  auditor: { approves: true }

checks: ["npm run lint", "npm run typecheck", "npm test"]
limits: { turns: 30, revisions: 3, turn_seconds: 3600 }

guardrails:
  protected_paths: [".ci/**", "LICEN[CS]E*", "AGENTS.md", "CLAUDE.md", "REVIEW.md"]
  deny_commands: ["npm publish"]
