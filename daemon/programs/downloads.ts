import { basename } from 'node:path/posix';
import { each, type NamedEffect, type Parsed, type Program } from './program.js';

const CURL_VALUED =
  '-X --request -H --header -d --data --data-raw --data-binary --data-urlencode --data-ascii --json -F --form -u --user ' +
  '-o --output -w --write-out -A --user-agent -b --cookie -c --cookie-jar -e --referer -m --max-time -x --proxy -K ' +
  '--config -T --upload-file -E --cert --key --cacert --capath --url --connect-timeout --retry --retry-delay ' +
  '--retry-max-time --resolve --connect-to --unix-socket --oauth2-bearer --aws-sigv4 -D --dump-header -U --proxy-user ' +
  '--max-redirs --limit-rate --interface --netrc-file --noproxy --url-query -r --range --output-dir';
const WGET_VALUED =
  '--method --header -O --output-document -o --output-file --user --password --http-user --http-password --body-data ' +
  '--body-file -U --user-agent -T --timeout -t --tries -P --directory-prefix -e';

/** The files that it saves to; none when it prints. */
function downloadsOf({ program, options }: Parsed): NamedEffect[] {
  const isCurl = program === 'curl';
  const named = options.values(isCurl ? '-o --output' : '-O --output-document');
  const folder = options.value(isCurl ? '--output-dir' : '-P --directory-prefix') ?? '.';
  if (named.length || (isCurl && !options.has('-O --remote-name'))) {
    const files = named.filter((path) => path !== '-' && path !== '/dev/stdout');
    return each(
      'write',
      files.map((path) => (isCurl && folder !== '.' ? `${folder}/${path}` : path)),
    );
  }
  return each(
    'write',
    options.operands.map((url) => `${folder}/${basename(url.split('?', 1).join(''))}`),
  );
}

export const curl: Program = { options: { valued: CURL_VALUED, bare: '--head --netrc' }, effects: downloadsOf };

export const wget: Program = { options: { valued: WGET_VALUED }, effects: downloadsOf };
