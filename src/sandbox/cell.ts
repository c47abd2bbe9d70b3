import { mkdir, mkdtemp, symlink } from 'node:fs/promises'
import path from 'node:path'
import { removeFolder } from '../workspace/tree.js'
import type { Host } from './host.js'

/** Where a sealed process sees its cell. It is the same for every trial and variant. */
const SEALED_ROOT = '/sandbox'

/** The parts of a cell that its process may change, and those it may only read. */
export const WRITABLE_PARTS = ['project', 'home', 'run'] as const
export const READ_ONLY_PARTS = ['task', 'bin', 'node_modules'] as const

type Part = (typeof WRITABLE_PARTS | typeof READ_ONLY_PARTS)[number] | 'tmp' | 'stdio'

/** The private folders of one process tree, under a name that says nothing about the eval or the variant. */
export class Cell {
  private constructor(
    readonly host: Host,
    private readonly dir: string,
  ) {}

  static async create(host: Host): Promise<Cell> {
    const cell = new Cell(host, await mkdtemp(path.join(host.scratchDir, 'w')))
    await mkdir(cell.outside('project'))
    return cell
  }

  /** A path as the harness sees it. */
  outside(part: Part, ...rest: string[]): string {
    return path.join(this.dir, part, ...rest)
  }

  /** The same path as the launched process sees it. */
  inside(part: Part, ...rest: string[]): string {
    if (this.host.seal.kind === 'none') return this.outside(part, ...rest)
    return path.join(part === 'tmp' ? '/' : SEALED_ROOT, part, ...rest)
  }

  async makeFolders(...parts: Part[]): Promise<void> {
    await Promise.all(parts.map((part) => mkdir(this.outside(part), { recursive: true })))
  }

  async useModules(nodeModules: string): Promise<void> {
    await symlink(nodeModules, this.outside('node_modules'))
  }

  async remove(): Promise<void> {
    await removeFolder(this.dir)
  }
}
