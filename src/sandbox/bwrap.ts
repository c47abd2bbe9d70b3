import { existsSync } from 'node:fs'
import { type Cell, READ_ONLY_PARTS, WRITABLE_PARTS } from './cell.js'
import { mountArguments } from './mounts.js'

/** The descriptor on which bubblewrap says which process is the sandbox's first. */
export const INFO_FD = 4

const NOBODY = '65534'

export interface Confinement {
  readable: string[]
  /** Real paths of single files, such as a login whose token rotates. */
  writable?: string[]
  network: 'host' | 'none'
}

export function bwrapArguments(
  cell: Cell,
  { readable, writable = [], network }: Confinement,
  command: string[],
): string[] {
  const bind = (flag: string, part: (typeof WRITABLE_PARTS | typeof READ_ONLY_PARTS)[number]): string[] =>
    existsSync(cell.outside(part)) ? [flag, cell.outside(part), cell.inside(part)] : []
  return [
    ...['--unshare-pid', '--unshare-ipc', '--unshare-uts', '--die-with-parent', '--new-session'],
    ...(network === 'none' ? ['--unshare-net'] : []),
    // Root could unmount what hides the key. A plain user cannot, and an agent's own sandbox still nests.
    ...(process.getuid?.() === 0 ? ['--unshare-user', '--uid', NOBODY, '--gid', NOBODY, '--cap-drop', 'ALL'] : []),
    ...['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp'],
    ...mountArguments(cell.host, readable),
    ...writable.flatMap((file) => ['--bind', file, file]),
    ...WRITABLE_PARTS.flatMap((part) => bind('--bind', part)),
    ...READ_ONLY_PARTS.flatMap((part) => bind('--ro-bind', part)),
    ...['--chdir', cell.inside('project'), '--info-fd', String(INFO_FD)],
    // With our shell as process 1, bubblewrap exits only after the kernel has ended everything else inside.
    ...['--as-pid-1', '--', '/bin/sh', '-c', '"$@"; exit $?', 'sh', ...command],
  ]
}
