import { type Element, present } from './hierarchy.js'
import { type Box, layOut, type Rect, type Widget } from './layout.js'
import type { Alert, AppProcess, DeviceProfile, MobileApp, Platform, Screen } from './mobile-app.js'

/** Android counts pixels, and iOS points. */
const DISPLAYS = {
  android: { width: 1080, height: 2400, lineHeight: 168 },
  ios: { width: 390, height: 844, lineHeight: 56 },
}
const KEYBOARD_LINES = 5

export const HOME_APPS = { android: 'com.android.launcher3', ios: 'com.apple.springboard' }

/** One simulated device: the app's process and data, and what is on the display. */
export class Phone {
  readonly platform: Platform
  readonly scrollOffsets = new Map<string, number>()
  readonly logs: { timestamp: number; level: string; message: string }[] = []
  readonly network = { wifi: true, data: true, airplaneMode: false }
  isInstalled = true
  isKeyboardShown = false
  orientation: 'PORTRAIT' | 'LANDSCAPE' = 'PORTRAIT'
  clipboard = ''
  /** Those of the current session. */
  settings: Record<string, unknown> = {}
  focusedPath?: string

  private storage: Record<string, unknown>
  private process?: AppProcess
  private isInForeground = false
  private timers: NodeJS.Timeout[] = []
  private screenName?: string
  private screenCount = 0

  constructor(
    readonly app: MobileApp,
    readonly device: DeviceProfile,
  ) {
    this.platform = device.platform
    this.storage = structuredClone(device.storage)
  }

  get display(): Rect & { lineHeight: number } {
    const { width, height, lineHeight } = DISPLAYS[this.platform]
    return {
      x: 0,
      y: 0,
      lineHeight,
      ...(this.orientation === 'PORTRAIT' ? { width, height } : { width: height, height: width }),
    }
  }

  /** As Appium numbers them: not installed, not running, in the background, in the foreground. */
  get appState(): 0 | 1 | 3 | 4 {
    if (!this.process) return this.isInstalled ? 1 : 0
    return this.isInForeground ? 4 : 3
  }

  get foregroundId(): string {
    return this.isInForeground ? this.app.id : HOME_APPS[this.platform]
  }

  get alert(): Alert | undefined {
    return this.render().alert
  }

  activate(): void {
    if (this.isInForeground) return
    this.isInForeground = true
    this.process?.resume?.()
    const { network } = this
    this.process ??= this.app.launch({
      device: this.device,
      storage: this.storage,
      isOnline: () => !network.airplaneMode && (network.wifi || network.data),
      after: (ms, action) => void this.timers.push(setTimeout(action, ms)),
      log: (message) => void this.logs.push({ timestamp: Date.now(), level: 'ALL', message }),
    })
  }

  goHome(): void {
    if (this.isInForeground) this.process?.pause?.()
    this.isInForeground = false
    this.isKeyboardShown = false
  }

  /** False when the app was not running. */
  terminate(): boolean {
    const wasRunning = this.process !== undefined
    for (const timer of this.timers.splice(0)) clearTimeout(timer)
    this.process = undefined
    this.screenName = undefined
    this.goHome()
    return wasRunning
  }

  clearData(): void {
    this.terminate()
    this.storage = {}
  }

  openLink(url: string): void {
    this.activate()
    this.process?.openLink?.(url)
  }

  back(): void {
    const { alert } = this
    if (alert) alert.dismiss?.onTap()
    else if (this.isKeyboardShown && this.platform === 'android') this.isKeyboardShown = false
    else if (this.isInForeground && !this.process?.back?.() && this.platform === 'android') this.goHome()
  }

  /** The hierarchy as it is now. */
  look(): Element {
    const screen = this.render()
    const { lineHeight, ...whole } = this.display
    const canvas = { lineHeight, scrollOffsets: this.scrollOffsets }
    const path = String(this.screenCount)
    const band = (y: number, lines: number): Rect => ({ ...whole, y, height: lines * lineHeight })
    const keys = band(whole.height - KEYBOARD_LINES * lineHeight, KEYBOARD_LINES)
    const uncovered = this.isKeyboardShown ? { ...whole, height: keys.y } : whole

    const content: Widget = { kind: 'window', children: screen.children }
    const layers: Box[] = [layOut(content, `${path}/window`, whole, screen.alert ? undefined : uncovered, canvas)]
    if (screen.alert) {
      const place = band(Math.round(whole.height / 3), 3)
      layers.push(layOut(this.alertWidget(screen.alert), `${path}/${screen.alert.title}`, place, whole, canvas))
    } else if (this.isKeyboardShown && this.platform === 'ios') {
      const done: Widget = { kind: 'button', text: 'Done', onTap: () => this.hideKeyboard() }
      layers.push(layOut({ kind: 'keyboard', children: [done] }, 'keyboard', keys, whole, canvas))
    }
    const label = this.platform === 'ios' && this.isInForeground ? this.app.name : undefined
    const root: Box = {
      path: 'root',
      widget: { kind: 'application', label },
      rect: whole,
      shown: whole,
      children: layers,
    }
    return present(root, { platform: this.platform, appId: this.foregroundId, focusedPath: this.focusedPath })
  }

  hideKeyboard(): void {
    this.isKeyboardShown = false
  }

  private render(): Screen {
    if (!this.process || !this.isInForeground) {
      const icon = { kind: 'button', text: this.app.name, label: this.app.name, onTap: () => this.activate() } as const
      return { name: 'home', children: this.isInstalled ? [icon] : [] }
    }
    const screen = this.process.render()
    if (screen.name !== this.screenName) {
      this.screenName = screen.name
      this.screenCount++
      this.focusedPath = undefined
    }
    if (screen.alert || !this.focusedPath) this.hideKeyboard()
    return screen
  }

  private alertWidget({ title, message, accept, dismiss }: Alert): Widget {
    const id = (name: string): string | undefined => (this.platform === 'android' ? `android:id/${name}` : undefined)
    const buttons: Widget[] = [
      ...(dismiss ? [{ kind: 'button', id: id('button2'), ...dismiss } as const] : []),
      { kind: 'button', id: id('button1'), ...accept },
    ]
    return {
      kind: 'alert',
      label: this.platform === 'ios' ? title : undefined,
      children: [
        { kind: 'text', id: id('alertTitle'), text: title },
        { kind: 'text', id: id('message'), text: message },
        { kind: 'row', children: buttons },
      ],
    }
  }
}
