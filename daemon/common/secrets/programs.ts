/** How one program takes a secret under an option that does not say so. */
export interface SecretOption {
  /** Matches the option, with any switches clustered before it. The value is the rest of the word, or the next word. */
  option: RegExp;
  /** Alone, the option asks for the secret, and the next word is something else. */
  attachedOnly?: boolean;
  /** Later options belong to the command that it runs. */
  once?: boolean;
}

const LOWER_P = { option: /^-p/ };

// prettier-ignore
const TABLE: [programs: string, SecretOption][] = [
  ['curl', { option: /^-[#0-6fgGiIjJkLnNOqRsSvZ]*[uUbE]|^--(?:proxy-)?(?:user|cert)(?![^=])/ }],
  ['http https xh', { option: /^-a/ }],
  ['mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlsh mariadb mariadb-dump mariadb-admin',
    { option: /^-[ABCfNqstvE]*p(?!rint0?$|rune$)/, attachedOnly: true }],
  ['7z 7za 7zz rar unrar', { option: /^-h?p/, attachedOnly: true }],
  ['sshpass', { option: /^-v?p/, once: true }],
  ['login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell', LOWER_P],
  ['useradd usermod twine rabbitmqadmin publish', LOWER_P],
  ['doctl vercel fly flyctl influx', { option: /^-t/ }],
  ['az', { option: /^-p$/ }],
  ['nuget', { option: /^-k$/ }],
  ['etcdctl', { option: /^--user(?![^=])/ }],
  ['redis-cli valkey-cli redis-benchmark', { option: /^-c?a/ }],
  ['sqlcmd bcp osql isql mosquitto_pub mosquitto_sub ipmitool', { option: /^-P/ }],
  ['zip unzip', { option: /^-[0-9ejloqr]*P/ }],
  ['ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd', { option: /^-[xvLZ]*w/ }],
  ['add-generic-password add-internet-password', { option: /^-w/ }],
  ['unlock-keychain create-keychain', LOWER_P],
  ['ssh-keygen', { option: /^-[qp]*[NP]/ }],
  ['openssl', { option: /^-(?:[kK]|passin|passout|hmac)$/ }],
  ['smbclient rpcclient', { option: /^-U|^--user(?![^=])/ }],
  ['lftp', { option: /^-u/ }],
  ['plink pscp psftp', { option: /^-pw$/ }],
  ['snmpwalk snmpget', { option: /^-[cAX]/ }],
  ['secret', { option: /^--(?:body|value|from-literal)(?![^=])|^-b$/ }],
  ['put-parameter', { option: /^--value(?![^=])/ }],
];

export const SECRET_OPTIONS = new Map(
  TABLE.flatMap(([programs, option]) => programs.split(' ').map((program) => [program, option] as const)),
);

/** Programs whose `--key` and the like select something. */
export const KEY_IS_NO_SECRET = new Set(['sort', 'gsort', 's3api', 'dynamodb', 'gpg', 'apt-key', 'xdotool']);

/** Commands that end in a secret, by their leading words, and how many operands come before it. */
export const SECRET_OPERANDS = new Map(
  Object.entries({
    'vault login': 0,
    'operator unseal': 0,
    'redis-cli auth': 0,
    'ngrok authtoken': 0,
    'config add-authtoken': 0,
    'openssl passwd': 0,
    'cargo login': 0,
    'wandb login': 0,
    'rabbitmqctl add_user': 1,
    'rabbitmqctl change_password': 1,
    'alias set': 3,
    sqlplus: 0,
    wpa_passphrase: 1,
    htpasswd: 2,
  }),
);

/** Words after which a name and a value follow with only a blank between them. */
const SETTERS = new Set(['set', 'setenv', 'setx', 'config', 'configure', 'ENV', 'define', 'put', '--arg']);

/** `netlify env:set NAME X` is a `set`. */
export function isSetter(word: string): boolean {
  return SETTERS.has(word.slice(word.lastIndexOf(':') + 1));
}

const STDIN_OPTION = /^--(?:with-token|passphrase-fd|stdin-?pass|(?:password|passphrase|token|secret|key)-stdin)/;
const STDIN_PROGRAMS = new Set('chpasswd passwd smbpasswd htpasswd cryptsetup kinit login secret secrets'.split(' '));

/** Whether a command takes a secret on its standard input. */
export function readsSecret(words: string[]): boolean {
  if (words[0] === 'getent' || words[0] === 'grep') return false;
  const sudo = words[0] === 'sudo' && words.slice(1, 5).some((word) => /^-[bEHikns]*S|^--stdin$/.test(word));
  const addsSecret = words.includes('env') && words.includes('add');
  return sudo || addsSecret || words.some((word) => STDIN_OPTION.test(word) || STDIN_PROGRAMS.has(word));
}
