import { setOf } from '../../common/lists.js';

// What the words of a command line mean, in programs that no table knows.

/** These verbs destroy wherever they stand: as a subcommand, in an option, or in a program's name. */
const DESTROYS = setOf(`
  clean cleanup clear decommission deinit del delete deprovision deregister destroy discard drop erase evict expire
  expunge flush forget invalidate kill nuke obliterate prune purge rb remove reset revoke rm rmi rmr shred teardown
  terminate truncate undefine undeploy uninstall unlink unpublish unregister unset unsubscribe wipe yank zap zeroize`);

/** These verbs take something out of service as a subcommand. In an option they only tune a run: `--disable-cache`. */
const DISRUPTS = setOf(`
  abandon abort archive break cancel cordon deactivate deallocate deletion deprecate destruction detach disable
  disassociate down downgrade drain empty force gc halt invalidation leave overwrite poweroff reboot recreate reduce
  removal revert roll rollback rotate shutdown stop strip suspend taint undo unlock`);

/**
 * The verbs that disrupt in an MCP tool's name. They are fewer than for subcommands, since `scroll_down` and
 * `roll_dice` are tools too.
 */
const TOOL_DISRUPTS = setOf(
  'archive cancel deactivate disable overwrite reboot revert rollback shutdown stop suspend trash',
);
const DISRUPTING_OPTIONS = setOf('abort force overwrite stop zero-superblock');
const DISRUPTING_PROGRAMS = setOf('halt poweroff reboot shutdown');

/** The verbs that only read. */
const READS = setOf(`
  blame can-i cat check count describe diff doctor explain find get grep head help history info inspect lint list log
  logs lookup ls plan preview print query read search show stat status tail top validate verify version view watch why`);

/** The verbs that are followed by a target, and never by a further subcommand. */
const ACTS = setOf(`
  add apply build checkout clone commit copy cp create download edit enable exec execute fetch generate import init
  install login merge mkdir move mv new open publish pull push put rebase rename replace scale send set start switch
  sync test upgrade upload write`);

/** These verbs act too, unless a subcommand follows: `npm run deploy`, `velero restore delete`. */
const MAY_ACT = setOf('backup close deploy migrate package release restart restore run up update');

/** These verbs name a thing too, as in `logs purge` and `appservice plan delete`. */
const ALSO_NOUNS = setOf('build history import log logs plan query upload version');
const USUAL_VALUES = setOf('info new read search sync test write');
const PLAINEST_VERBS = setOf('clear delete destroy flush prune purge remove rm');
const PLAINEST_READS = setOf('describe get help list ls show status');

/** A word that starts with one of these says the opposite of its verb, or speaks about it. */
const NEGATES = setOf('allow debug dont exclude fix ignore keep no patch prevent repro reproduce skip without');

/** What a verb may be joined to with nothing between: `userdel`, `flushall`, `lvremove`. */
const JOINED_NOUNS =
  'all|blk|cache|cluster|data|database|db|dirs|file|group|keys?|logs?|lv|mod|node|part|pv|stat|table|user|vg|wal';
const JOINED = new RegExp(`^(?:(?:${JOINED_NOUNS})([a-z]+)|([a-z]+?)(?:${JOINED_NOUNS}))$`);
/**
 * A destroying verb run together with five or more letters: `deletelocalsnapshots`, but not `deleted` or `destroyers`.
 */
const RUN_TOGETHER = /^(?:delete|destroy|erase|purge|remove)[a-z]{5}/;

/** Parts that mark a word as somebody's name for a thing. */
const NAME_PARTS = setOf('demo dev example local main master my old prod production qa staging temp tmp');

const DELETE_SYNONYMS = setOf('del delete remove rm');

const MAX_WORD = 64;

/** `deleteMany`, `pg:reset` and `delete-db-snapshot`, each as its parts in lower case. */
export function partsOf(word: string): string[] {
  if (word.length > MAX_WORD) return [];
  return word
    .replace(/([a-z])(?=[A-Z])/g, '$1-')
    .toLowerCase()
    .split(/[-_:.]/)
    .filter(Boolean);
}

function destroys(part: string): boolean {
  if (DESTROYS.has(part) || RUN_TOGETHER.test(part)) return true;
  const [, before, after] = JOINED.exec(part) ?? [];
  const verb = before ?? after ?? '';
  return DESTROYS.has(verb) || verb === 'reduce';
}

/** The first verb of a word decides: `describe-delete-markers` only reads. What stands before a colon is a group. */
function hasVerb(word: string, isVerb: (part: string) => boolean): boolean {
  const parts = partsOf(word.slice(word.lastIndexOf(':') + 1));
  const at = parts.findIndex(isVerb);
  if (at < 0) return word.includes(':') && isVerb(partsOf(word)[0] ?? '');
  const [first = ''] = parts;
  if (first === 'create' && parts[at] === 'invalidation') return true;
  return at === 0 || !(READS.has(first) || ACTS.has(first) || NEGATES.has(first));
}

export function isDestroyingSubcommand(word: string): boolean {
  return isSpelledLikeCommand(word) && hasVerb(word, (part) => destroys(part) || DISRUPTS.has(part));
}

/** The name is given without its dashes. `--rm` clears up after the run itself. */
export function isDestroyingOption(name: string): boolean {
  if (name === 'rm' || name === 'force-rm' || !isSpelledLikeCommand(name)) return false;
  return DISRUPTING_OPTIONS.has(name) || hasVerb(name, destroys);
}

export function isDestroyingProgram(name: string): boolean {
  return DISRUPTING_PROGRAMS.has(name) || hasVerb(name, destroys);
}

/** The first verb in an MCP tool's name decides. */
export function isDestroyingTool(words: string[]): boolean {
  const isDestroying = (word: string): boolean => destroys(word) || TOOL_DISRUPTS.has(word);
  const verb = words.find((word) => isDestroying(word) || (endsSubcommands(word) && !ALSO_NOUNS.has(word)));
  return verb !== undefined && isDestroying(verb);
}

export function isDestroyingMethod(name: string): boolean {
  return hasVerb(name, destroys);
}

export function onlyEverReads(word: string): boolean {
  return PLAINEST_READS.has(word);
}

export function reads(word: string): boolean {
  const [first = ''] = partsOf(word);
  // `log-groups` and `search-index` are things.
  return READS.has(word) || ['describe', 'get', 'list', 'show'].includes(first);
}

/** Whether a word is a verb that ends the subcommands. A `delete` after it is only the name of something. */
export function endsSubcommands(word: string, next = ''): boolean {
  if (ALSO_NOUNS.has(word) && PLAINEST_VERBS.has(next)) return false;
  return reads(word) || ACTS.has(word);
}

export function isOrdinaryVerb(word: string): boolean {
  return endsSubcommands(word) || MAY_ACT.has(word);
}

/**
 * Whether a verb after an unknown option is surely the subcommand. `test` or `backup` is as likely the option's value.
 */
export function isNoValue(word: string): boolean {
  return word === 'run' || (endsSubcommands(word) && !ALSO_NOUNS.has(word) && !USUAL_VALUES.has(word));
}

/** Letters, joined by `-`, `_` or `:`, with no more digits than `s3api`, `ec2` or `route53` have. */
function isSpelledLikeCommand(word: string): boolean {
  const parts = partsOf(word);
  const isShort = (part: string): boolean => /^[a-z]{1,24}$|^[a-z]\d[a-z]{0,8}$|^ec2$|^route53[a-z]{0,16}$/.test(part);
  const isVersioned = (part: string): boolean => /^[a-z]{0,24}v\d$/.test(part);
  return /^[a-z][\w:-]*$/i.test(word) && parts.length > 0 && parts.every((part) => isShort(part) || isVersioned(part));
}

/** False for what must be a path, an address, a secret or a name, such as `prod-db`. */
export function couldBeSubcommand(word: string): boolean {
  const isOneCase = word === word.toLowerCase() || word === word.toUpperCase();
  const parts = partsOf(word);
  const isNamed = parts.some((part) => NAME_PARTS.has(part)) || (parts.length > 1 && parts[0] === 'test');
  return isOneCase && isSpelledLikeCommand(word) && !isNamed;
}

/** Equal for `delete`, `DEL` and `rm`, which most programs take for one another. */
export function meaningOf(word: string): string {
  const lower = word.toLowerCase();
  return DELETE_SYNONYMS.has(lower) ? 'delete' : lower;
}

/** These package managers run the same scripts, and publish to the same registry. */
const NODE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'];

export function programsLike(program: string): string[] {
  if (program === 'pip') return ['pip', 'pip3'];
  if (program === 'apt') return ['apt', 'apt-get'];
  return NODE_MANAGERS.includes(program) ? NODE_MANAGERS : [program];
}

/** One name for a program that goes by several. */
export function usualName(program: string): string {
  if (NODE_MANAGERS.includes(program)) return 'npm';
  if (program === 'apt-get') return 'apt';
  if (program === 'podman' || program === 'nerdctl') return 'docker';
  return /^(pip|python|ruby|perl|php|node)(?:js|[\d.]*)$/.exec(program)?.[1] ?? program;
}

export function spellingsOf(word: string): string[] {
  return DELETE_SYNONYMS.has(word) ? [...DELETE_SYNONYMS] : [word];
}

const USUAL_SWITCHES = setOf(`
  -q -v -vv -vvv -y --all --auto-approve --batch --debug --force --global --insecure --json --non-interactive --now
  --quiet --raw --recursive --silent --tls --trace --verbose --yes`);

const USUAL_VALUED = setOf(`
  --account --action --app --auth --author --body --branch --bucket --cluster --command --config --context --database
  --db --description --dir --endpoint --endpoint-url --env --environment --event --exclude --file --filter --format
  --grep --host --id --include --key --label --location --match --message --method --mode --name --namespace --op
  --operation --org --output --pass --password --path --pattern --port --profile --project --query --reason --region
  --repo --resource-group --role --search --secret --selector --server --stage --state --status --strategy
  --subscription --tag --target --text --timeout --title --token --topic --type --url --user --username --verb --zone`);

/** Whether an option of this name takes a value in nearly every program. Undefined if programs differ. */
export function usuallyTakesValue(option: string): boolean | undefined {
  if (USUAL_SWITCHES.has(option) || option.startsWith('--no-')) return false;
  return USUAL_VALUED.has(option) ? true : undefined;
}
