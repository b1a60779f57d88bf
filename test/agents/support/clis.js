// How each real CLI is pointed at a scripted model, as its user would do it: variables, and files under HOME.

const KEY = 'dummy-key';

const OPENAI_ERRORS = {
  401: { type: 'invalid_request_error', code: 'invalid_api_key', message: 'Incorrect API key provided' },
  429: { type: 'requests', code: 'rate_limit_exceeded', message: 'Rate limit reached for requests' },
};

export const CLIS = {
  'claude-code': {
    program: 'claude',
    key: 'ANTHROPIC_API_KEY',
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    read: (file_path) => ({ tool: 'Read', input: { file_path } }),
    write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
    errors: {
      401: { type: 'authentication_error', message: 'invalid x-api-key' },
      429: { type: 'rate_limit_error', message: 'This request would exceed the rate limit for your organization' },
    },
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
    files: () => ({}),
  },
  vibe: {
    program: 'vibe',
    key: 'MISTRAL_API_KEY',
    shell: (command) => ({ tool: 'bash', input: { command } }),
    read: (path) => ({ tool: 'read_file', input: { path } }),
    write: (path, content) => ({ tool: 'write_file', input: { path, content } }),
    errors: OPENAI_ERRORS,
    env: () => ({ MISTRAL_API_KEY: KEY }),
    files: (url) => ({
      '.vibe/config.toml': `active_model = "scripted"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false
enable_connectors = false
[[providers]]
name = "mistral"
backend = "generic"
api_base = "${url}/v1"
api_key_env_var = "MISTRAL_API_KEY"
${['scripted', 'chosen']
  .map(
    (name) =>
      `[[models]]\nname = "${name}"\nalias = "${name}"\nprovider = "mistral"\ninput_price = 10\noutput_price = 100`,
  )
  .join('\n')}
`,
    }),
  },
  codex: {
    program: 'codex',
    key: 'OPENAI_API_KEY',
    shell: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
    read: (file) => `cat ${file}`,
    errors: OPENAI_ERRORS,
    env: () => ({ OPENAI_API_KEY: KEY }),
    files: (url) => ({
      '.codex/config.toml': `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
`,
    }),
  },
  gemini: {
    program: 'gemini',
    key: 'GEMINI_API_KEY',
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
    read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
    errors: {
      401: { type: 'UNAUTHENTICATED', message: 'Request had invalid authentication credentials.' },
      429: { type: 'RESOURCE_EXHAUSTED', message: 'Resource has been exhausted (e.g. check quota).' },
    },
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        model: { name: 'gemini-2.5-pro' },
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    }),
  },
  opencode: {
    program: 'opencode',
    key: 'OPENCODE_API_KEY',
    shell: (command) => ({ tool: 'bash', input: { command, description: 'a scripted step' } }),
    read: (filePath) => ({ tool: 'read', input: { filePath } }),
    write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
    errors: OPENAI_ERRORS,
    env: () => ({ OPENCODE_API_KEY: KEY, OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_MODELS_FETCH: '1' }),
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        $schema: 'https://opencode.ai/config.json',
        model: 'local/scripted',
        share: 'disabled',
        provider: {
          local: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: '{env:OPENCODE_API_KEY}' },
            models: {
              scripted: { cost: { input: 10, output: 100 } },
              chosen: { reasoning: true, cost: { input: 10, output: 100 } },
            },
          },
        },
      }),
    }),
  },
};
