import { composeAppsOf } from '../apps/compose-apps.js'
import { buildTemplate, e2b, templateOf } from '../apps/hosts/e2b.js'
import { InputError } from '../errors.js'
import { secretsOf } from '../run/desk.js'
import { Redactor } from '../sandbox/redact.js'
import { didYouMean, oneLine } from '../text.js'
import { VendorError } from '../vendors/failures.js'
import { accessTo, hostingOf } from '../vendors/hosting.js'
import { projectConfig } from './project-config.js'

/** Builds one template for each size of app. */
export async function e2bTemplate(cwd: string, names: string[]): Promise<void> {
  const { root, config } = await projectConfig(cwd)
  const sizes = await composeAppsOf(root)
  const known = [...sizes.keys()]
  const templates = new Map(
    (names.length > 0 ? names : known).map((name) => {
      const size = sizes.get(name)
      if (size) return [templateOf(size), size]
      throw new InputError(
        `"${name}" is not among the apps with a Compose file: ${known.join(', ')}.${didYouMean(name, known)}`,
      )
    }),
  )
  const access = accessTo(e2b, hostingOf(config, ''))
  const printable = (text: string): string => oneLine(new Redactor(secretsOf([], config)).text(text))
  for (const [name, size] of templates) {
    await buildTemplate(size, access, (line) => console.log(`  ${printable(line)}`)).catch((error: unknown) => {
      throw error instanceof VendorError ? new InputError(`${name} was not built. ${printable(error.message)}`) : error
    })
    console.log(`Built ${name}`)
  }
}
