import { once } from 'node:events';
import http from 'node:http';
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

/** The status by which aimock asks the server in front of it for a reply that it cannot give itself. */
const RAW = 418;

async function startFront(url, rawReplies, sent) {
  const front = http.createServer((request, response) => {
    const onward = http.request(
      url + request.url,
      { method: request.method, headers: request.headers, agent: false },
      async (reply) => {
        if (reply.statusCode !== RAW) return reply.pipe(response.writeHead(reply.statusCode, reply.headers));
        const { hangUp, status, headers, body } = rawReplies[(await reply.toArray()).join('').match(/raw (\d+)/)[1]];
        if (hangUp) return request.socket.destroy();
        response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
      },
    );
    // A request that the script never answers would keep the model from stopping.
    response.on('close', () => onward.destroy());
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk)).on('end', () => sent.push(Buffer.concat(chunks).toString()));
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  return front;
}

/**
 * Starts a scripted model on loopback, for one CLI. `script` gets the conversation so far, `{ prompt, results, model }`
 * with the `tools` and the raw `request`, and returns the next reply: a shell command, `{ tool, input }`, `{ say }`,
 * an HTTP error `{ status }` with any `headers` and `body`, `{ hangUp: true }` for a lost connection, or nothing to end.
 * `heard` lists the conversation of each request, and `heard.everything()` is all that the CLI sent.
 */
export async function startModel(cli, script) {
  const sent = [];
  const heard = Object.assign([], { everything: () => sent.join('') });
  const rawReplies = [];
  async function response({ messages, model, tools }) {
    // A CLI also asks side questions, such as a title for the session. They come without its tools.
    if (!tools?.some((tool) => tool.function.name === cli.shell('').tool)) return { content: 'ok' };
    const said = (role) => messages.filter((message) => message.role === role).map(textOf);
    const conversation = {
      prompt: said('user').join('\n'),
      results: said('tool'),
      model,
      tools,
      request: sent.findLast((body) => body.includes(cli.shell('').tool)),
    };
    heard.push(conversation);
    const step = (await script(conversation)) ?? { say: 'Done.' };
    if (step.headers || step.body || step.hangUp)
      return { status: RAW, error: { message: `raw ${rawReplies.push(step) - 1}` } };
    if (step.status) return { ...step, error: step.error ?? cli.errors[step.status] };
    if (step.say) return { content: step.say, usage };
    const { tool, input } = typeof step === 'string' ? cli.shell(step) : step;
    return { toolCalls: [{ name: tool, arguments: JSON.stringify(input) }], usage };
  }
  const server = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 10_000 });
  server.addFixture({ match: { predicate: () => true }, response });
  const front = await startFront(await server.start(), rawReplies, sent);
  const stop = () => {
    front.close().closeAllConnections();
    return server.stop();
  };
  return { url: `http://127.0.0.1:${front.address().port}`, heard, stop };
}
