import { basename, resolve } from 'node:path/posix';
import type { Reach } from '../../proto/settings.js';
import { locations } from '../common/locations.js';
import { detached } from '../common/text.js';
import { Disk } from '../engine/paths/disk.js';
import type { Reading } from '../engine/invocation.js';
import { read, type Place } from '../engine/shell/read.js';
import { isKnown, UNKNOWN } from '../engine/unknown.js';
import { textOnDisk } from './agent-files.js';
import { FILE_TOOLS, readFileTool, textIn, withUserHome } from './file-tools.js';
import type { Asking } from './sidecar.js';

const PROCESS_TOOLS = ['process', 'process_manage'];

/** A tool call that is about to run, or that somebody asks about. */
export class Call {
  /** The folder that it starts in. */
  readonly cwd: string;
  /** Its command, code or input; empty for a tool that runs nothing. */
  readonly script: string;
  private readonly chat: string;

  constructor(
    private readonly asking: Asking,
    readonly tool: string,
    readonly args: Record<string, unknown>,
    sessionId = '',
  ) {
    this.chat = `${asking.home.path}\0${sessionId.slice(0, 200)}`;
    this.cwd = resolve(asking.cwd, withUserHome(textIn(args.workdir), asking.userHome));
    if (tool === 'terminal') this.script = textIn(args.command);
    else if (tool === 'execute_code') this.script = textIn(args.code);
    else this.script = this.typesIntoProcess ? this.typedSoFar() : '';
  }

  /** What a preview or a log excerpt is made from. */
  get text(): string {
    return this.script || textIn(this.args.path) || textIn(this.args.patch) || textIn(this.args.old_text);
  }

  /** Whether a scar on the terminal applies to it. */
  isTerminalAt(reach: Reach): boolean {
    return this.tool === 'terminal' || (reach === 'deep' && (this.tool === 'execute_code' || this.typesIntoProcess));
  }

  read(reach: Reach): Reading {
    if (FILE_TOOLS.includes(this.tool)) {
      const textOf = (path: string): string => {
        const remembered = this.asking.sidecar.agentFiles.get(this.chat, path)?.text;
        return remembered !== undefined && isKnown(remembered) ? remembered : (textOnDisk(path) ?? '');
      };
      return readFileTool(this.tool, this.args, { cwd: this.asking.cwd, userHome: this.asking.userHome, textOf });
    }
    return this.readText(this.script, reach, this.tool === 'execute_code' ? 'python' : 'shell');
  }

  readText(text: string, reach: Reach, language: 'shell' | 'python' = 'shell'): Reading {
    return text ? read(text, language, this.place(reach)) : { invocations: [], writes: [] };
  }

  /** Notes what later calls of this chat build on, once this one is allowed to run. */
  remember({ writes }: Reading): void {
    const { agentFiles, unfinishedLines } = this.asking.sidecar;
    agentFiles.remember(this.chat, writes);
    if (!this.typesIntoProcess) return;
    // Ctrl+C and Ctrl+U throw the line away, as a newline finishes it.
    const end = Math.max(...['\n', '\x03', '\x15'].map((key) => this.script.lastIndexOf(key)));
    unfinishedLines.set(this.processKey, this.args.action === 'submit' ? '' : detached(this.script.slice(end + 1)));
  }

  private get typesIntoProcess(): boolean {
    return PROCESS_TOOLS.includes(this.tool) && (this.args.action === 'write' || this.args.action === 'submit');
  }

  private get processKey(): string {
    return `${this.asking.home.path}\0${textIn(this.args.session_id).slice(0, 100)}`;
  }

  private typedSoFar(): string {
    return (
      (this.asking.sidecar.unfinishedLines.get(this.processKey) ?? '') + textIn(this.args.data).replaceAll('\r', '\n')
    );
  }

  private place(reach: Reach): Place {
    const { userHome, home, sidecar } = this.asking;
    const variables = {
      HOME: userHome,
      USER: basename(userHome),
      SHELL: '/bin/sh',
      BASH: '/bin/bash',
      HERMES_HOME: home.path,
      SCAR_SOCKET: locations.socket,
      SCAR_CONFIG: locations.settings,
    };
    // A running process may be in any folder by now.
    const cwd = this.typesIntoProcess ? UNKNOWN : this.cwd;
    const disk = new Disk();
    return { reach, cwd, variables, agentFile: (path) => sidecar.agentFiles.get(this.chat, path, disk) };
  }
}
