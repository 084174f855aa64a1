import type { Program } from './program.js';

// The options of the programs that people most often refuse or make rules about. They tell an option's value from a
// target, and one spelling of an option from another.

export const pip: Program = {
  options: {
    valued:
      '-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -t --target -f --find-links',
    bare: '-U --upgrade -q -y --user --no-deps --pre --force-reinstall --break-system-packages',
  },
  synonyms: { '-U': '--upgrade', '-r': '--requirement', '-e': '--editable', '-i': '--index-url', '-t': '--target' },
};

export const npm: Program = {
  options: {
    valued: '--prefix --workspace --filter -F -C --cwd --registry --location --access --otp',
    bare: '-g -D --save-dev --dev -S --save -E --save-exact -O -P -f -s -d --legacy-peer-deps --ignore-scripts --if-present',
  },
  synonyms: {
    i: 'install',
    add: 'install',
    un: 'uninstall',
    remove: 'uninstall',
    rm: 'uninstall',
    t: 'test',
    '-g': '--global',
    '--location=global': '--global',
    '-D': '--save-dev',
    '--dev': '--save-dev',
    '-E': '--save-exact',
    '-f': '--force',
  },
};

export const cargo: Program = {
  options: { valued: '-p --package -F --features -j --jobs --manifest-path', bare: '-r --release --workspace' },
  synonyms: { '-p': '--package', '-F': '--features', '-j': '--jobs', '-r': '--release' },
};

export const pytest: Program = {
  options: {
    valued: '-k -m -n -p -c -o -W --tb --maxfail --cov --durations',
    bare: '-x -s -l --lf --ff --exitfirst --no-header',
  },
  synonyms: { '-x': '--exitfirst' },
};

export const make: Program = { options: { valued: '-C -f -I', bare: '-B -k -s' }, synonyms: { '-B': '--always-make' } };

export const docker: Program = {
  options: { valued: '-e -H -w -u', bare: '-d -i -it -a --rm --detach --build --privileged' },
  synonyms: { '-d': '--detach', '-e': '--env', '-H': '--host' },
};

export const kubectl: Program = {
  options: { valued: '-n -f -o -l -c -k', bare: '-A -w' },
  synonyms: { '-n': '--namespace', '-f': '--filename', '-A': '--all-namespaces', '-l': '--selector' },
};

export const gh: Program = {
  options: {
    valued: '-R -b -t -B -H -l -F',
    bare: '-d -s -m -r -w --draft --squash --merge --rebase --admin --auto --fill',
  },
  synonyms: { '-R': '--repo', '-s': '--squash', '-B': '--base' },
};

const MESSAGE = { '-m': '--message' };

// prettier-ignore
export const GIT_WORDS: [subcommands: string, Program][] = [
  ['commit', {
    options: { valued: '-m -F -C -c -t --date --fixup --squash --trailer', bare: '-a -n -s -S -e --amend --allow-empty' },
    synonyms: { ...MESSAGE, '-n': '--no-verify', '-a': '--all', '-s': '--signoff', '-F': '--file' },
  }],
  ['add', { options: { bare: '-A -f -u -p -N' }, synonyms: { '-A': '--all', '-f': '--force', '-u': '--update', '-p': '--patch' } }],
  ['push', {
    options: { valued: '-o --push-option', bare: '-u --set-upstream -f -d --delete --tags --follow-tags --force-with-lease --atomic' },
    synonyms: { '-u': '--set-upstream', '-f': '--force', '-d': '--delete' },
  }],
  ['pull fetch', { options: { valued: '--depth', bare: '-r --rebase -p --prune --ff-only --tags' }, synonyms: { '-r': '--rebase' } }],
  ['merge', { options: { valued: '-m -X -s', bare: '--squash --ff-only' }, synonyms: MESSAGE }],
  ['rebase', { options: { valued: '--onto -X -x', bare: '-i --interactive --autostash' }, synonyms: { '-i': '--interactive' } }],
  ['stash', { synonyms: { ...MESSAGE, save: 'push', '-u': '--include-untracked', '-a': '--all' } }],
];
