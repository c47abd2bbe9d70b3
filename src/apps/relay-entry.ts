// Runs a command in a sandbox while a port there leads to the app's socket.
// Usage: relay-entry.js <port> <socket> <command> [arguments...]
import { spawn } from 'node:child_process'
import { startRelay } from './relay.js'

const [port, socket = '', command = '', ...args] = process.argv.slice(2)
await startRelay({ host: '127.0.0.1', port: Number(port) }, { path: socket })
spawn(command, args, { stdio: [0, 1, 2, 3] }).on('exit', (code) => process.exit(code ?? 1))
