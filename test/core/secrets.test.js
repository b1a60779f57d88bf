import assert from 'node:assert/strict';
import { test } from 'uvu';
import { findSecret, maskChunks, plain } from '../../build/base/messages.js';
import { listSecrets } from '../../build/fence/secrets.js';
import { Place } from '../support/repo.js';

const SECRETS = {
  STRIPE: 'sk_live_4eC39HqLyjWDarjtT1zd',
  DB_PASSWORD: 'hunter2',
  SESSION_SECRET: 'correct-horse-battery-staple',
  AWS_SECRET_ACCESS_KEY: '/JalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY',
  TENANT: '3f2b8c1e-9d4a-4b7e-a1c3-5e6f7a8b9c0d',
  ALERTS: 'https://hooks.example.com/services/T0A1B2C3D/x9Yk2LmQ8pZr4Tn6',
  LIVE_DATABASE: 'postgres://admin:tiger@db.example.com/shop',
  ONLY_ON_THE_BRANCH: 'b7Qx91LmZp04Ka',
};
const ORDINARY = {
  HOST: 'localhost',
  DEBUG: 'true',
  PORT: '5432',
  NODE_ENV: 'development',
  REGION: 'eu-central-1',
  MODEL: 'claude-opus-4-5-20251101',
  APP_NAME: 'My Little Shop',
  MAIL_FROM: 'noreply@example.com',
  API: 'https://api.example.com/v2/orders?limit=100',
  DATABASE_URL: 'postgres://postgres:postgres@localhost:5432/shop_dev',
  TLS_KEY: './certs/server.pem',
  UPLOADS: '/var/tmp/x9Yk2LmQ8p',
  ADMIN_PASSWORD: 'changeme',
  TOKEN_TTL: '86400000',
  TEST_KEY: 'pk_test_TYooMQauvdEDq54N',
};
const lines = (variables) => Object.entries(variables).map(([name, value]) => `${name}="${value}"\r\n`);

test('the keys in .env files and in the config are secrets, and ordinary or published values are not', () => {
  const repo = new Place();
  repo.write({ '.gitignore': '.env*\nprivate/\n', 'app/test.js': ORDINARY.TEST_KEY });
  repo.ok('git init -q -b main && git add -A && git commit -qm First && git checkout -qb work');
  repo.ok(`echo ${SECRETS.ONLY_ON_THE_BRANCH} > app/leak.js && git add -A && git commit -qm Leak`);
  repo.write({
    '.env': `\ufeff${lines(SECRETS).join('')}${lines(ORDINARY).join('')}`,
    'app/.env.local': 'export NESTED=mysql://root:s3cr3t-Pw@localhost/x # a comment\n',
    'app/.env.example': 'API_KEY=your-key-goes-here\n',
    'private/.env': 'PEM="-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END PRIVATE KEY-----"\n',
  });
  const participants = [{ env: { LEVEL: 'strict' }, fallback: [{ env: { BOT_TOKEN: 'made-up-token' } }] }];
  listSecrets({ root: repo.dir }, { guardrails: { withhold_env: [] }, participants });

  for (const [name, value] of Object.entries(SECRETS)) assert.equal(plain(`a ${value} b`), `a [masked ${name}] b`);
  assert.deepEqual(['s3cr3t-Pw', 'MIIEvQIBADANBgkqhkiG9w0B', 'made-up-token'].map(findSecret), [
    'NESTED',
    'PEM',
    'BOT_TOKEN',
  ]);
  const words = [...Object.values(ORDINARY), 'strict', 'your-key-goes-here', '-----BEGIN PRIVATE KEY-----'];
  assert.deepEqual(words.filter(findSecret), []);

  let written = '';
  const output = maskChunks((text) => (written += Buffer.from(text)));
  for (const unit of `😀 ${SECRETS.STRIPE} ${'.'.repeat(99)}`.split('')) output.add(unit);
  output.end();
  assert.equal(written, `😀 [masked STRIPE] ${'.'.repeat(99)}`);
});

test.run();
