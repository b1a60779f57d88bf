import { LLMock } from '@copilotkit/aimock';

/** What each of the model's replies counts for. */
export const TOKENS = { input: 1000, output: 100 };

const usage = {
  prompt_tokens: TOKENS.input,
  completion_tokens: TOKENS.output,
  input_tokens: TOKENS.input,
  output_tokens: TOKENS.output,
  promptTokenCount: TOKENS.input,
  candidatesTokenCount: TOKENS.output,
};

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text).join('\n') : (content ?? '');

/**
 * Starts a scripted model on loopback, for one CLI. `script` gets the conversation so far, `{ prompt, results, model }`,
 * and returns the next reply: a shell command, `{ tool, input }`, `{ say }`, an HTTP error `{ status }`, or nothing to end.
 * `heard` lists the conversation of each request.
 */
export async function startModel(cli, script) {
  const heard = [];
  async function response({ messages, model, tools }) {
    // A CLI also asks side questions, such as a title for the session. They come without its tools.
    if (!tools?.some((tool) => tool.function.name === cli.shell('').tool)) return { content: 'ok' };
    const said = (role) => messages.filter((message) => message.role === role).map(textOf);
    const conversation = { prompt: said('user').join('\n'), results: said('tool'), model };
    heard.push(conversation);
    const step = (await script(conversation)) ?? { say: 'Done.' };
    if (step.status) return { ...step, error: step.error ?? cli.errors[step.status] };
    if (step.say) return { content: step.say, usage };
    const { tool, input } = typeof step === 'string' ? cli.shell(step) : step;
    return { toolCalls: [{ name: tool, arguments: JSON.stringify(input) }], usage };
  }
  const server = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 10_000 });
  server.addFixture({ match: { predicate: () => true }, response });
  return { url: await server.start(), heard, stop: () => server.stop() };
}
