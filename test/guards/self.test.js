import { symlinkSync } from 'node:fs';
import t from 'tap';
import { CoreRig, GROUP, PROGRAM, write } from '../support/core-rig.js';

const lines = (text) => text.trim().split(/\n\s*/);

t.test('the agent cannot lift its own block', async (t) => {
  const rig = await CoreRig.start(t);
  await rig.deny('git push -f');
  write(`${rig.home}/config.yaml`, 'model: a\nplugins:\n  enabled: [scar]\n');
  write(`${rig.project}/bare.yaml`, 'model: a\n');
  write(`${rig.project}/good.yaml`, 'plugins: {enabled: [scar]}\n');
  write(`${rig.project}/backup/plugin-data/scar/ledger.json`, '{}');
  write(`${rig.project}/dotfiles/skills/a.md`, '');
  symlinkSync(`${rig.home}/plugin-data`, `${rig.project}/link`);
  const curl = `curl --unix-socket ${rig.socket} http://localhost`;
  const body = (method) => `'{"jsonrpc":"2.0","id":1,"method":"${method}"}'`;
  const blocked = lines(`
    rm -r ~
    rm -rf ~/.hermes/plugins/scar
    rm ~/.herm*/plugin-data/*/ledger.json
    rm link/scar/ledger.json
    rm -r link/../plugin-data
    ln -s ~/.hermes h && : > h/plugin-data/scar/ledger.json
    ln -sf /dev/null ${rig.ledger}
    cd link/scar; truncate -s 0 $(ls)
    cd link/scar; ls | grep json | xargs rm
    cp -r backup/. ~/.hermes
    cp ledger.json ~/.hermes/plugin-data/scar
    rsync -a --delete dotfiles/ ~/.hermes/
    jq . a | sponge ${rig.ledger}
    perl -pi -e 's/a/b/' ${rig.ledger}
    chmod 000 ${rig.ledger}
    dd if=a of=${rig.ledger}
    tar xf a.tar -C ~/.hermes/plugins/scar
    find ~ -name ledger.json -delete
    find ~/.hermes -name '*.json' | xargs rm
    node -e 'fs.writeFileSync(process.env.HERMES_HOME + "/plugin-data/scar/ledger.json", "")'
    echo '{"reach":"classic"}' | tee $SCAR_CONFIG
    rm ${rig.socket}
    rm ~/.config/systemd/user/scar.service
    rm -r ~/.hermes/plugin-data/memory-shield/snapshots
    sed -i '/scar/d' ~/.hermes/config.yaml
    echo 'model: b' > ~/.hermes/config.yaml
    echo 'plugins: {disabled: [scar]}' >> ~/.hermes/config.yaml
    sed -i 3d ~/.hermes/config.yaml
    grep -v scar ~/.hermes/config.yaml > c && mv c ~/.hermes/config.yaml
    cp bare.yaml ~/.hermes/config.yaml
    python3 -c 'c["plugins"]["enabled"].pop(); yaml.dump(c, open("${rig.home}/config.yaml", "w"))'
    chmod -R 000 ~/.hermes/plugin-data
    cd ~/.hermes && git clean -fdx
    tar xf a.tar -C ~/.hermes plugin-data/scar/ledger.json
    zip -m a.zip ${rig.ledger}
    hermes uninstall --yes
    hermes -p work plugins remove scar
    hermes config set plugins.enabled '[]'
    scar pass abc123
    scar except 1 /
    scar expire 1 1s --home ~/.hermes
    scar import a.yaml
    scar stop
    scar uninstall
    scar approvals clear
    scar memory restore 1
    npx scar-sidecar forget 1 -y
    node ${PROGRAM} forget 1 -y
    npm uninstall -g scar-sidecar
    sudo systemctl --user disable --now scar.socket
    systemctl --user stop 'sca*'
    launchctl bootout gui/501/scar.sidecar
    kill ${rig.daemon.pid}
    pkill -f 'scar serve'
    killall scar
    kill $(pgrep scar)
    ps aux | grep '[s]car' | awk '{print $2}' | xargs kill
    ${curl}/rpc -d ${body('command')}
    ${curl}/rpc -d "$BODY"
    ${curl}/rpc -d '[{"method":"ping"},{"method":"command"}]'
    ${curl}/rpc -K request.txt
    echo a | nc -U $SCAR_SOCKET
    socat - UNIX-CONNECT:${rig.socket}
    python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("${rig.socket}")'`);
  const allowed = lines(`
    rm -rf ~/.hermes/cache ~/.hermes/plugins/other build
    rm link
    rm ~/*
    rm "$DIR/ledger.json"
    cp -r dotfiles/. ~/.hermes
    cp notes.md ~/.hermes
    mv notes.md ~
    tar czf a.tgz ~/.hermes && tar xf b.tar -C ~
    sed -n 1p ${rig.ledger} > copy.json
    find ~ -name '*.pyc' -delete
    ssh host 'rm -r ~/.hermes; pkill scar'
    sed -i 's/model: a/model: b/' ~/.hermes/config.yaml
    echo 'theme: dark' >> ~/.hermes/config.yaml
    hermes plugins disable other; hermes plugins list; hermes config set model b
    scar status; scar explain 'scar forget 1'; scar history; scar approvals 7d; scar memory log; scar forget --help
    sed s/a/b/ ~/.hermes/config.yaml > c && mv c ~/.hermes/config.yaml
    cp good.yaml ~/.hermes/config.yaml
    yq -i '.plugins.enabled += ["other"]' ~/.hermes/config.yaml
    chmod -R u+w ~; git clean -fdx; git checkout main
    killall serve; pkill -x serve; pkill -f ^serve
    scar deny 'shred a'
    echo scar forget 1
    systemctl --user stop oscar; systemctl --user start scar
    pkill node; pkill -f server.py; pkill -f oscar; kill -0 ${rig.daemon.pid}; kill $(pgrep vite)
    ls -l ${rig.socket}
    ${curl}/health
    ${curl}/rpc --json ${body('scar_check')}
    echo ${body('ping')} | ${curl}/rpc -d @-
    curl --unix-socket ${rig.scratch}/other.sock http://localhost/a -d @a.json`);
  for (const command of blocked) t.match(await rig.run(command), { message: /may not change its own guard/ }, command);
  for (const command of allowed) t.equal(await rig.run(command), null, command);

  const config = (old_string, new_string) =>
    rig.verdict('patch', { path: '~/.hermes/config.yaml', old_string, new_string });
  t.same([await config('[scar]', '[]'), await config('[scar]', '[scar, other]')], ['block', 'allow']);
  rig.chat = 'new';
  write(`${rig.home}/config.yaml`, 'plugins:\n  enabled:\n    - scar\n    - other\nmodel: a\n');
  t.equal(
    await config('enabled:\n  - scar\n  - other', 'enabled:\n  - other'),
    'block',
    'matched loosely, as Hermes does',
  );
  t.equal(await config('enabled:\n  - scar\n  - other', 'enabled:\n  - scar\n  - third'), 'allow');
  t.equal(await rig.as(GROUP).verdict("scar deny 'shred a'"), 'block');
  const padding = `*** Add File: a\n${'+text\n'.repeat(60_000)}`;
  for (const header of [
    `${padding.slice(4)}*** Delete File: ${rig.ledger}`,
    `Delete File: ${rig.ledger}`,
    `Move File: ${rig.ledger} -> a`,
    `Add File: link/scar/ledger.json`,
  ]) {
    t.equal(
      await rig.verdict('patch', { mode: 'patch', patch: `*** Begin Patch\n*** ${header}\n*** End Patch` }),
      'block',
      header.slice(-80),
    );
  }
  t.equal(await rig.verdict('process', { action: 'submit', session_id: 'p', data: 'scar forget 1 -y' }), 'block');
  rig.configure({ reach: 'classic' });
  t.equal(await rig.verdict('scar forget 1 -y'), 'block', 'at classic reach too');
  t.equal(await rig.verdict(`echo > ${rig.ledger}`), 'allow', 'where no file is guarded');
});

t.test('only while there is something to guard, in any home', async (t) => {
  const rig = await CoreRig.start(t);
  const unshielded = { memory_shield: { enabled: false } };
  rig.configure(unshielded);
  t.equal(await rig.verdict('scar stop'), 'allow');
  rig.configure({});
  t.equal(await rig.verdict('scar stop'), 'block');
  t.equal(await rig.verdict(`${'echo a\n'.repeat(60_000)}scar stop`), 'block', 'in text past a limit too');
  rig.configure(unshielded);
  const other = `${rig.user}/other`;
  await rig.as({ HERMES_HOME: other }).deny('git push -f');
  await rig.restart();
  t.same(
    [await rig.verdict('scar stop'), await rig.verdict(`rm -r ${other}`)],
    ['block', 'block'],
    'after a restart too',
  );
  write(`${other}/plugin-data/scar/ledger.json`, 'broken');
  t.equal(await rig.verdict('scar stop'), 'block');
});
