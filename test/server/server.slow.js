import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, dirname } from 'node:path';
import t from 'tap';
import { createLog } from '../../dist/daemon/server/log.js';
import { methods } from '../../dist/proto/methods.js';
import { readText, Rig, until, write } from '../support/rig.js';

const mode = (path) => (statSync(path).mode & 0o777).toString(8);
const request = (method, params, id = 1) => ({ jsonrpc: '2.0', id, method, params });

t.test('JSON-RPC 2.0', async (t) => {
  const rig = await Rig.start(t);
  const errors = [
    ['{', -32700, null],
    ['', -32700, null],
    ['[]', -32600, null],
    ['null', -32600, null],
    [{ jsonrpc: '1.0', id: 4, method: 'ping' }, -32600, 4],
    [{ jsonrpc: '2.0', method: 1 }, -32600, null],
    [request('ping', 'text'), -32600, 1],
    [request('ping', {}, {}), -32600, null],
    [request('nothing', {}, 'a'), -32601, 'a'],
    [request('constructor'), -32601, 1],
    [request('scar_check', {}), -32602, 1],
    [request('scar_check', ['ls']), -32602, 1],
    [request('scar_check', { command: 'ls', extra: 1 }), -32602, 1],
    [request('scar_list', { home: 'relative' }), -32602, 1],
    ['['.repeat(1_000_000), -32600, null],
    [`[${'{},'.repeat(1_000_000)}{}]`, -32600, null],
    [Array(101).fill(request('ping')), -32600, null],
  ];
  for (const [body, code, id] of errors) {
    t.hasStrict(
      (await rig.http(body)).body,
      { jsonrpc: '2.0', id, error: { code } },
      JSON.stringify(body).slice(0, 60),
    );
  }
  for (const [params, limit] of [
    [`{"a":${'['.repeat(100)}${']'.repeat(100)}}`, /nested more than 64 deep/],
    [`{"a":[${'1,'.repeat(60_000)}1]}`, /more than 50000 values/],
  ]) {
    const { body } = await rig.http(`{"jsonrpc":"2.0","id":1,"method":"ping","params":${params}}`);
    t.match(body, { error: { code: -32600, message: limit } });
  }
  const oversized = await rig.http(undefined, { headers: { 'content-length': 5_000_000 } });
  t.match(oversized, { status: 413, body: { error: { message: /larger than 4194304 bytes/ } } });

  const notification = { jsonrpc: '2.0', method: 'ping' };
  for (const body of [notification, [notification], { jsonrpc: '2.0', method: 'nothing' }]) {
    t.same(await rig.http(body), { status: 204, body: '' });
  }
  const { body } = await rig.http([request('ping', [], 0), notification, 7, request('ping', undefined, null)]);
  t.same(
    body.map(({ id, error }) => [id, error?.code]),
    [
      [0, undefined],
      [null, -32600],
      [null, undefined],
    ],
  );
  t.match(await rig.http(undefined, { method: 'GET', path: '/health' }), { status: 200, body: { ok: true } });
});

t.test('plain curl works, and results fit their schemas', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('rm -rf a');
  const body = JSON.stringify(request('scar_check', { command: 'rm -fr b' }));
  const { stdout } = spawnSync('curl', [
    '-s',
    '--noproxy',
    '*',
    '--unix-socket',
    rig.socket,
    'http://localhost/rpc',
    '-d',
    body,
  ]);
  t.match(JSON.parse(stdout).result, { ok: true, status: 'read', covered: true, scar: { id: 1 } });
  const call = { caller: {}, tool: 'scar_list', arguments: {} };
  const params = {
    scar_check: { tool: 'terminal', arguments: { command: 'ls' } },
    pre_tool_call: call,
    post_tool_call: call,
    transform_tool_result: { caller: {}, result: '{}' },
    pre_llm_call: { caller: {} },
    tool: call,
    approval_response: { caller: {}, event_id: 'a' },
    command: { caller: {}, name: 'scar' },
    import: { caller: {} },
  };
  for (const [name, { result }] of Object.entries(methods))
    t.ok(result.safeParse(await rig.rpc(name, params[name])).success, name);
});

t.test('the socket', async (t) => {
  const rig = await Rig.start(t);
  t.same([mode(dirname(rig.socket)), mode(rig.socket)], ['700', '600']);
  t.match(rig.cli('serve'), { status: 2, stderr: /Another daemon is already listening/ });
  t.equal((await rig.rpc('ping')).pid, rig.daemon.pid, 'the first daemon is undisturbed');
  await rig.stopDaemon('SIGKILL');
  await rig.startDaemon();
  t.equal(await rig.stopDaemon(), 0, 'a stale socket was replaced, and SIGTERM exits 0');
  write(rig.socket, 'notes');
  t.match(rig.cli('serve'), { status: 2, stderr: /is not a socket/ });
  t.equal(readText(rig.socket), 'notes');
  rig.env.SCAR_SOCKET = `${rig.scratch}/${'x'.repeat(110)}`;
  t.match(rig.cli('serve'), { status: 2, stderr: /too long/ });
});

t.test('the log has one line a decision, and no command text', async (t) => {
  const rig = await Rig.start(t);
  await rig.deny('rm -rf private-name');
  await rig.run('rm -fr private-name');
  await rig.http('{"command": "private-name');
  rig.configure({ log_level: 'warn' });
  await rig.run('ls');
  await rig.stopDaemon();
  const decisions = rig.output
    .trim()
    .split('\n')
    .map(JSON.parse)
    .filter(({ msg }) => msg === 'decision');
  t.same(
    decisions.map(({ tool, verdict, scar, ms }) => [tool, verdict, scar, typeof ms]),
    [
      ['terminal', 'allow', undefined, 'number'],
      ['terminal', 'block', 1, 'number'],
    ],
  );
  t.equal(decisions[0].profile, basename(rig.home).replace('.hermes', 'default'));
  t.notMatch(rig.output, 'private-name');
  t.match(String(spawnSync('node_modules/.bin/pino-pretty', { input: rig.output }).stdout), /INFO.*decision/);
});

t.test('a log file is bounded, and stays the same file', async (t) => {
  const file = `${t.testdir()}/logs/scar.log`;
  const log = createLog(file);
  const { ino } = statSync(file);
  for (let line = 0; line < 1200; line++) log.info('x'.repeat(10_000));
  t.ok(statSync(file).size <= 5_000_000 && statSync(`${file}.1`).size <= 5_000_000);
  t.equal(statSync(file).ino, ino);
});

t.test('loopback TCP', async (t) => {
  const rig = await Rig.start(t);
  const taken = createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  const { port } = taken.address();
  const tcp = async () => (await rig.rpc('status')).tcp;
  t.same(await tcp(), { port: null, problem: null }, 'off unless asked for');
  rig.configure({ tcp_port: port });
  await until(async () => /EADDRINUSE/.test((await tcp()).problem));
  taken.close();
  await until(async () => !(await tcp()).problem);

  const tokenFile = `${rig.socket}.token`;
  t.equal(mode(tokenFile), '600');
  const authorization = `Bearer ${readText(tokenFile).trim()}`;
  const status = async (headers, host = '127.0.0.1') =>
    (await rig.http(request('ping'), { socketPath: undefined, host, port, headers })).status;
  t.equal(await status({ authorization }), 200);
  t.equal(await status({}), 401);
  t.equal(await status({ authorization: 'Bearer wrong' }), 401);
  t.equal(await status({ authorization, origin: 'http://localhost' }), 403);
  t.equal(await status({ authorization, host: 'localhost.example.invalid' }), 403);
  await t.rejects(status({ authorization }, '127.0.0.2'), 'it listens on 127.0.0.1 alone');

  const remote = rig.as({
    SCAR_SOCKET: `${rig.scratch}/none.sock`,
    SCAR_PORT: String(port),
    SCAR_TOKEN_FILE: tokenFile,
  });
  await remote.deny('rm -rf a');
  t.match(await remote.run('rm -fr b'), { message: /scar #1/ }, 'the shim can use it');
  t.match(remote.cli('list').stdout, /1 scar/, 'and so can the CLI');
  t.equal(await rig.verdict(`curl 127.0.0.1:${port}/rpc -d @a.json`), 'block', 'the agent cannot');
  t.equal(await rig.verdict(`curl 127.0.0.1:${port + 1}/rpc -d @a.json`), 'allow');
  rig.configure({});
  await until(async () => (await tcp()).port === null);
  await t.rejects(status({ authorization }));
});
