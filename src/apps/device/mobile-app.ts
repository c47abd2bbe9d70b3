import { z } from 'zod'

export type Platform = 'android' | 'ios'
export type Direction = 'up' | 'down' | 'left' | 'right'

/** One element, as an app describes it for both platforms. */
export interface View {
  kind: 'group' | 'row' | 'list' | 'text' | 'button' | 'field' | 'switch' | 'image'
  /** Tells it from its siblings when they move. Tests cannot see it. */
  key?: string
  /** The resource id on Android, and the accessibility identifier on iOS. */
  id?: string
  /** The content description on Android, and the accessibility label on iOS. */
  label?: string
  text?: string
  hint?: string
  enabled?: boolean
  checked?: boolean
  selected?: boolean
  children?: View[]
  onTap?(): void
  onLongPress?(): void
  onSwipe?(direction: Direction): void
  onInput?(text: string): void
}

export interface Alert {
  title: string
  message: string
  accept: { text: string; onTap(): void }
  dismiss?: { text: string; onTap(): void }
}

export interface Screen {
  /** A new name means a new screen: elements go stale, lists start at the top and the keyboard closes. */
  name: string
  children: View[]
  alert?: Alert
}

/** What an app gets from the device that it runs on. */
export interface System {
  device: DeviceProfile
  /** Outlives the app's process, but not a reset or a reinstall. */
  storage: Record<string, unknown>
  isOnline(): boolean
  /** A timer that ends with the app's process. */
  after(ms: number, action: () => void): void
  log(message: string): void
}

/** One process of an app. */
export interface AppProcess {
  render(): Screen
  /** False when there was nothing to go back to. */
  back?(): boolean
  openLink?(url: string): void
  pause?(): void
  resume?(): void
}

const deviceSchema = z.looseObject({
  platform: z.enum(['android', 'ios']),
  udid: z.string(),
  name: z.string(),
  version: z.string(),
  /** What the app has stored when the simulator starts. */
  storage: z.record(z.string(), z.unknown()).default({}),
})

/** The exports of an app's module. */
export const mobileAppSchema = z.object({
  id: z.string(),
  name: z.string(),
  devices: z.array(deviceSchema).min(1),
  launch: z.custom<(system: System) => AppProcess>((value) => typeof value === 'function', 'must be a function'),
})

export type DeviceProfile = z.output<typeof deviceSchema>
export type MobileApp = z.output<typeof mobileAppSchema>
