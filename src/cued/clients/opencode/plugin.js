// Forwards OpenCode's events to cued and hands back what it answers. Written by `cued init`; `cued uninstall` removes it.
// An exception in a hook ends OpenCode's run, so nothing here throws, apart from a guard's refusal of a tool.
import { execFile } from "node:child_process"

const SETTINGS = {} // `cued init` fills in the command, and patterns for the tools to report before and after they run
const TIMEOUT_MS = 5000
const REMEMBER = "cued:remember"

// The plugin may be installed for the project and for the user. Both copies are given the same client.
const served = (globalThis[Symbol.for("cued.clients")] ??= new WeakSet())

function runHook(payload) {
  return new Promise((resolve) => {
    const [program, ...words] = SETTINGS.command
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true }
    const child = execFile(program, words, options, (error, printed) => resolve(error ? "" : printed))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  }).then((printed) => JSON.parse(printed || "{}"))
}

// The result of `work`, or undefined if it fails or takes too long.
async function attempt(work) {
  let timer
  try {
    return await Promise.race([work(), new Promise((resolve) => (timer = setTimeout(resolve, TIMEOUT_MS)))])
  } catch {
    return undefined
  } finally {
    clearTimeout(timer)
  }
}

function addToResult(output, text) {
  if (Array.isArray(output.content)) output.content.push({ type: "text", text })
  else {
    const added = `\n\n${text}`
    output.output = `${output.output ?? ""}${added}`
    // The result is stored as the model saw it. This tells a reader of the session where the tool's own part ends.
    output.metadata = { ...output.metadata, cuedCharacters: [...added].length }
  }
}

function addToMessage({ message, parts }, text) {
  // Parts are sorted by id, and this one belongs after the user's own.
  const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}cued`
  parts.push({ id, sessionID: message.sessionID, messageID: message.id, type: "text", text, synthetic: true })
}

function forwarder({ client, directory }) {
  const sessions = new Map()
  const refused = new Set()
  // OpenCode does not wait for `event` handlers, so every other hook waits for them here.
  let backlog = Promise.resolve()

  function stateOf(id) {
    if (!sessions.has(id)) sessions.set(id, {})
    return sessions.get(id)
  }

  // The session and those that started it, outermost first.
  async function lineage(id) {
    const state = stateOf(id)
    state.info ??= (await attempt(() => client.session.get({ path: { id } })))?.data
    const { parentID, permission } = state.info ?? {}
    return [...(parentID ? await lineage(parentID) : []), { id, permission }]
  }

  async function forward(id, hook, input, output, more) {
    const reply = await runHook({ hook, input, output, directory, lineage: await lineage(id), ...more })
    if (reply.notice) attempt(() => client.tui.showToast({ body: { message: reply.notice, variant: "warning" } }))
    return reply
  }

  // No message follows a compaction at once. Its text rides in the system prompt until one can store it.
  function withWaiting(id, context) {
    const state = stateOf(id)
    const text = [state.waiting, context].filter(Boolean).join("\n\n")
    state.waiting = undefined
    return text
  }

  const afterBacklog = (handler) => async (input, output) => {
    await attempt(() => backlog)
    return attempt(() => handler(input, output))
  }

  const beforeTool = afterBacklog(async (input, output) => {
    if (!new RegExp(SETTINGS.before).test(input.tool)) return undefined
    return (await forward(input.sessionID, "tool.execute.before", input, output)).deny
  })

  // Each takes note of an event at once, and may return the slower work of forwarding it.
  const listeners = {
    "session.created": ({ info }, send) => {
      Object.assign(stateOf(info.id), { info, known: true })
      return () => send(info.id)
    },
    "session.deleted": ({ info }) => void sessions.delete(info.id),
    "session.error": ({ sessionID }) => void (stateOf(sessionID).interrupted = true),
    "session.compacted": ({ sessionID }, send) => {
      const state = stateOf(sessionID)
      const said = state.said
      state.said = undefined
      return async () => (state.waiting = (await send(sessionID, { said })).context)
    },
    "message.part.updated": ({ part }, send) => {
      const failed = part.type === "tool" && part.state.status === "error" && !refused.delete(part.callID)
      return failed && new RegExp(SETTINGS.after).test(part.tool) ? () => send(part.sessionID) : undefined
    },
    "session.idle": ({ sessionID }, send) => {
      const state = stateOf(sessionID)
      const { turn, said, interrupted } = state
      state.turn = undefined
      if (!turn) return undefined
      return async () => {
        const { ask } = await send(sessionID, { said, interrupted, continued: turn.continued })
        if (!ask || state.turn) return
        // Naming the agent keeps the turn within its permissions; the default agent may have more.
        const body = { agent: turn.agent, model: turn.model, parts: [{ type: "text", text: ask, synthetic: true }] }
        attempt(() => client.session.promptAsync({ path: { id: sessionID }, body }))
      }
    },
  }

  return {
    event: (input) =>
      attempt(async () => {
        const { event } = input
        const send = (id, more) => forward(id, `event:${event.type}`, event, undefined, more)
        const work = listeners[event.type]?.(event.properties, send)
        if (work) backlog = backlog.then(() => attempt(work))
      }),
    dispose: afterBacklog(async () => {}),
    config: (config) =>
      attempt(async () => {
        config.command = { [REMEMBER]: { description: SETTINGS.remember, template: `/${REMEMBER}` }, ...config.command }
      }),
    "command.execute.before": afterBacklog(async (input) => {
      const typed = input.command === REMEMBER ? `/${REMEMBER} ${input.arguments}` : undefined
      Object.assign(stateOf(input.sessionID), { expanded: !typed, typed })
    }),
    "experimental.text.complete": afterBacklog(async (input, output) => (stateOf(input.sessionID).said = output.text)),
    "chat.message": afterBacklog(async (input, output) => {
      const state = stateOf(input.sessionID)
      const more = { resumed: !state.known, expanded: state.expanded }
      const { agent, model } = output.message
      const turn = { agent, model, continued: output.parts.every((part) => part.synthetic) }
      const parts = state.typed ? [{ type: "text", text: state.typed }] : output.parts.filter((p) => p.type === "text")
      Object.assign(state, { turn, known: true, expanded: false, typed: undefined, interrupted: false, said: undefined })
      const reply = await forward(input.sessionID, "chat.message", input, { parts }, more)
      const text = withWaiting(input.sessionID, reply.context)
      if (text) addToMessage(output, text)
    }),
    "tool.execute.before": async (input, output) => {
      const refusal = await beforeTool(input, output)
      if (!refusal) return
      refused.add(input.callID)
      throw new Error(refusal)
    },
    "tool.execute.after": afterBacklog(async (input, output) => {
      if (!new RegExp(SETTINGS.after).test(input.tool)) return
      const reply = await forward(input.sessionID, "tool.execute.after", input, { ...output, attachments: undefined })
      const text = withWaiting(input.sessionID, reply.context)
      if (text) addToResult(output, text)
    }),
    "experimental.session.compacting": afterBacklog(async (input, output) => {
      stateOf(input.sessionID).waiting = undefined
      const { context } = await forward(input.sessionID, "experimental.session.compacting", input)
      if (context) output.context.push(context)
    }),
    "experimental.chat.system.transform": afterBacklog(async (input, output) => {
      const waiting = sessions.get(input.sessionID)?.waiting
      // Some models accept only one system message.
      if (waiting) output.system.push([output.system.pop(), waiting].filter(Boolean).join("\n\n"))
    }),
  }
}

export const Cued = async (context) => {
  const hooks = await attempt(async () => {
    if (served.has(context.client)) return undefined
    served.add(context.client)
    return forwarder(context)
  })
  return hooks ?? {}
}
