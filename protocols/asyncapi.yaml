asyncapi: 3.0.0
info:
  title: inkd
  version: "1"
  license: {name: MIT}
  description: |
    Live handwriting, over websocket and MQTT. Positions are millimetres on the page with y down,
    times are seconds, pressure is 0..1 and tilt is in degrees.

    Every message is a map, in msgpack (the default) or JSON. The schemas give the JSON form. The
    msgpack form differs only where `x-msgpack` says so. Clients ignore fields and types that they
    do not know.

    For a stroke the highest revision wins, across `stroke` and `erase`. A snapshot (`hello`, the
    page's strokes, `synced`) replaces the client's page. It follows a connection, a page change, a
    broker reconnect, an overflow and a `sync` request.
defaultContentType: application/msgpack

servers:
  daemon:
    host: "127.0.0.1:8765"
    protocol: ws
    description: >-
      Without tokens, Host must be a loopback name. Origin, if there is one, must match Host,
      `--public-url` or `--allow-origin`.
  broker:
    host: "localhost:1883"
    protocol: mqtt
    description: The one that `--mqtt` names. MQTT 3.1.1, or 5 with `--mqtt-commands`.

channels:
  websocket:
    address: /ws
    servers: [{$ref: "#/servers/daemon"}]
    description: msgpack in binary frames, JSON in text frames. Commands may use either.
    bindings:
      ws:
        query:
          type: object
          properties:
            format: {enum: [msgpack, json], default: msgpack}
            topics:
              type: string
              description: >-
                Types to receive, joined by commas; by default all but `particles`. `hello`,
                `synced`, `replay`, `advice`, `lesson`, `restyle`, `ok` and `error` always come.
            raw: {enum: ["0", "1", "false", "true"], default: "0", description: "Adds `raw`."}
            client: {type: string, description: A random name. Its earlier connection is ended.}
            token: {type: string, description: "For a shared daemon, or as a Bearer token."}
    messages:
      hover: {$ref: "#/components/messages/hover"}
      ink: {$ref: "#/components/messages/ink"}
      particles: {$ref: "#/components/messages/particles"}
      hello: {$ref: "#/components/messages/hello"}
      synced: {$ref: "#/components/messages/synced"}
      stroke: {$ref: "#/components/messages/stroke"}
      erase: {$ref: "#/components/messages/erase"}
      style: {$ref: "#/components/messages/style"}
      verdict: {$ref: "#/components/messages/verdict"}
      matches: {$ref: "#/components/messages/matches"}
      replay: {$ref: "#/components/messages/replay"}
      advice: {$ref: "#/components/messages/advice"}
      lesson: {$ref: "#/components/messages/lesson"}
      restyle: {$ref: "#/components/messages/restyle"}
      ok: {$ref: "#/components/messages/ok"}
      error: {$ref: "#/components/messages/error"}
      status: {$ref: "#/components/messages/status"}
      pen_command: {$ref: "#/components/messages/pen_command"}
      erase_command: {$ref: "#/components/messages/erase_command"}
      undo_command: {$ref: "#/components/messages/undo_command"}
      redo_command: {$ref: "#/components/messages/redo_command"}
      new_page_command: {$ref: "#/components/messages/new_page_command"}
      open_page_command: {$ref: "#/components/messages/open_page_command"}
      previous_page_command: {$ref: "#/components/messages/previous_page_command"}
      next_page_command: {$ref: "#/components/messages/next_page_command"}
      mode_command: {$ref: "#/components/messages/mode_command"}
      pause_command: {$ref: "#/components/messages/pause_command"}
      resume_command: {$ref: "#/components/messages/resume_command"}
      set_command: {$ref: "#/components/messages/set_command"}
      polish_command: {$ref: "#/components/messages/polish_command"}
      done_command: {$ref: "#/components/messages/done_command"}
      sync_command: {$ref: "#/components/messages/sync_command"}
      replay_command: {$ref: "#/components/messages/replay_command"}
      advice_command: {$ref: "#/components/messages/advice_command"}
      lesson_command: {$ref: "#/components/messages/lesson_command"}
      restyle_command: {$ref: "#/components/messages/restyle_command"}
      robot_command: {$ref: "#/components/messages/robot_command"}
  mqtt_wet:
    address: "inkd/{station}/{type}"
    servers: [{$ref: "#/servers/broker"}]
    description: Batched, at most 60 times a second.
    parameters:
      station: {$ref: "#/components/parameters/station"}
      type: {description: The message's type., enum: [hover, ink, particles]}
    messages:
      hover: {$ref: "#/components/messages/hover"}
      ink: {$ref: "#/components/messages/ink"}
      particles: {$ref: "#/components/messages/particles"}
  mqtt_dry:
    address: "inkd/{station}/{type}"
    servers: [{$ref: "#/servers/broker"}]
    description: In order. A reply goes to every subscriber, so make command ids unique.
    parameters:
      station: {$ref: "#/components/parameters/station"}
      type: {description: The message's type., enum: [hello, synced, stroke, erase, style, verdict, ok, error]}
    messages:
      hello: {$ref: "#/components/messages/hello"}
      synced: {$ref: "#/components/messages/synced"}
      stroke: {$ref: "#/components/messages/stroke"}
      erase: {$ref: "#/components/messages/erase"}
      style: {$ref: "#/components/messages/style"}
      verdict: {$ref: "#/components/messages/verdict"}
      ok: {$ref: "#/components/messages/ok"}
      error: {$ref: "#/components/messages/error"}
  mqtt_status:
    address: "inkd/{station}/status"
    servers: [{$ref: "#/servers/broker"}]
    description: The only retained topic, and the last will. The station reads it back.
    parameters:
      station: {$ref: "#/components/parameters/station"}
    messages:
      status: {$ref: "#/components/messages/status"}
  mqtt_command:
    address: "inkd/{station}/command"
    servers: [{$ref: "#/servers/broker"}]
    description: Read only with `--mqtt-commands`. A retained command is never obeyed.
    parameters:
      station: {$ref: "#/components/parameters/station"}
    messages:
      pen_command: {$ref: "#/components/messages/pen_command"}
      erase_command: {$ref: "#/components/messages/erase_command"}
      undo_command: {$ref: "#/components/messages/undo_command"}
      redo_command: {$ref: "#/components/messages/redo_command"}
      new_page_command: {$ref: "#/components/messages/new_page_command"}
      open_page_command: {$ref: "#/components/messages/open_page_command"}
      previous_page_command: {$ref: "#/components/messages/previous_page_command"}
      next_page_command: {$ref: "#/components/messages/next_page_command"}
      mode_command: {$ref: "#/components/messages/mode_command"}
      pause_command: {$ref: "#/components/messages/pause_command"}
      resume_command: {$ref: "#/components/messages/resume_command"}
      set_command: {$ref: "#/components/messages/set_command"}
      polish_command: {$ref: "#/components/messages/polish_command"}
      done_command: {$ref: "#/components/messages/done_command"}
      sync_command: {$ref: "#/components/messages/sync_command"}
      robot_command: {$ref: "#/components/messages/robot_command"}
  mqtt_sync:
    address: "inkd/{station}/sync"
    servers: [{$ref: "#/servers/broker"}]
    description: Always read. Answered by a snapshot, at most once a second.
    parameters:
      station: {$ref: "#/components/parameters/station"}
    messages:
      sync_request: {$ref: "#/components/messages/sync_request"}
  mqtt_robot_stop:
    address: "inkd/{station}/robot/stop"
    servers: [{$ref: "#/servers/broker"}]
    description: Always read, by the station and by each robot that follows it. It needs no token.
    parameters:
      station: {$ref: "#/components/parameters/station"}
    messages:
      robot_stop: {$ref: "#/components/messages/robot_stop"}
  mqtt_robot_beat:
    address: "inkd/{station}/robot/beat"
    servers: [{$ref: "#/servers/broker"}]
    description: From an armed robot on another host, four times a second. Always read.
    parameters:
      station: {$ref: "#/components/parameters/station"}
    messages:
      robot_beat: {$ref: "#/components/messages/robot_beat"}
  mqtt_robot_feed:
    address: "inkd/{station}/robot/feed/{token}/{type}"
    servers: [{$ref: "#/servers/broker"}]
    description: To the follower whose beat had this token, until 3 s after its last. Always msgpack.
    parameters:
      station: {$ref: "#/components/parameters/station"}
      token: {description: That of the follower's beat.}
      type: {description: The message's type., enum: [beat, ink, stroke, erase]}
    messages:
      robot_feed: {$ref: "#/components/messages/robot_feed"}

operations:
  publish_to_websocket:
    action: send
    channel: {$ref: "#/channels/websocket"}
    messages:
      - $ref: "#/channels/websocket/messages/hover"
      - $ref: "#/channels/websocket/messages/ink"
      - $ref: "#/channels/websocket/messages/particles"
      - $ref: "#/channels/websocket/messages/hello"
      - $ref: "#/channels/websocket/messages/synced"
      - $ref: "#/channels/websocket/messages/stroke"
      - $ref: "#/channels/websocket/messages/erase"
      - $ref: "#/channels/websocket/messages/style"
      - $ref: "#/channels/websocket/messages/verdict"
      - $ref: "#/channels/websocket/messages/matches"
      - $ref: "#/channels/websocket/messages/replay"
      - $ref: "#/channels/websocket/messages/advice"
      - $ref: "#/channels/websocket/messages/lesson"
      - $ref: "#/channels/websocket/messages/restyle"
      - $ref: "#/channels/websocket/messages/ok"
      - $ref: "#/channels/websocket/messages/error"
      - $ref: "#/channels/websocket/messages/status"
  obey_websocket:
    action: receive
    channel: {$ref: "#/channels/websocket"}
    messages:
      - $ref: "#/channels/websocket/messages/pen_command"
      - $ref: "#/channels/websocket/messages/erase_command"
      - $ref: "#/channels/websocket/messages/undo_command"
      - $ref: "#/channels/websocket/messages/redo_command"
      - $ref: "#/channels/websocket/messages/new_page_command"
      - $ref: "#/channels/websocket/messages/open_page_command"
      - $ref: "#/channels/websocket/messages/previous_page_command"
      - $ref: "#/channels/websocket/messages/next_page_command"
      - $ref: "#/channels/websocket/messages/mode_command"
      - $ref: "#/channels/websocket/messages/pause_command"
      - $ref: "#/channels/websocket/messages/resume_command"
      - $ref: "#/channels/websocket/messages/set_command"
      - $ref: "#/channels/websocket/messages/polish_command"
      - $ref: "#/channels/websocket/messages/done_command"
      - $ref: "#/channels/websocket/messages/sync_command"
      - $ref: "#/channels/websocket/messages/replay_command"
      - $ref: "#/channels/websocket/messages/advice_command"
      - $ref: "#/channels/websocket/messages/lesson_command"
      - $ref: "#/channels/websocket/messages/restyle_command"
      - $ref: "#/channels/websocket/messages/robot_command"
    reply:
      channel: {$ref: "#/channels/websocket"}
      messages:
        - $ref: "#/channels/websocket/messages/ok"
        - $ref: "#/channels/websocket/messages/error"
  publish_wet:
    action: send
    channel: {$ref: "#/channels/mqtt_wet"}
    bindings: {mqtt: {qos: 0, retain: false}}
  publish_dry:
    action: send
    channel: {$ref: "#/channels/mqtt_dry"}
    bindings: {mqtt: {qos: 1, retain: false}}
  publish_status:
    action: send
    channel: {$ref: "#/channels/mqtt_status"}
    bindings: {mqtt: {qos: 1, retain: true}}
  obey_mqtt:
    action: receive
    channel: {$ref: "#/channels/mqtt_command"}
    bindings: {mqtt: {qos: 1}}
  answer_sync:
    action: receive
    channel: {$ref: "#/channels/mqtt_sync"}
    bindings: {mqtt: {qos: 0}}
  obey_robot_stop:
    action: receive
    channel: {$ref: "#/channels/mqtt_robot_stop"}
    bindings: {mqtt: {qos: 0}}
  hear_robot_beat:
    action: receive
    channel: {$ref: "#/channels/mqtt_robot_beat"}
    bindings: {mqtt: {qos: 0}}
  feed_robot:
    action: send
    channel: {$ref: "#/channels/mqtt_robot_feed"}
    bindings: {mqtt: {qos: 0, retain: false}}

components:
  parameters:
    station: {description: "The station's name: 1 to 64 of a-z, 0-9, _ and -."}

  messages:
    hello:
      summary: Begins a snapshot. The client empties its page.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [protocol, page, settings, paused, mode]
        properties:
          type: {const: hello}
          protocol: {const: 1, description: The protocol's version.}
          page:
            type: object
            description: The current page.
            required: [id, width, height]
            properties:
              id: {$ref: "#/components/schemas/page_id"}
              width: {type: number, description: In mm.}
              height: {type: number, description: In mm.}
              number: {type: integer, minimum: 1, description: "Its place, in the order made."}
              count: {type: integer, minimum: 1, description: How many pages there are.}
          settings: {$ref: "#/components/schemas/settings"}
          brushes:
            type: object
            description: Each brush by name, with what a display needs beyond the rows' widths.
            additionalProperties:
              type: object
              required: [bleed, dryness, edge]
              properties:
                bleed: {type: number, description: "0 to 1: how far ink creeps into the paper."}
                dryness: {type: number, description: "0 to 1: how soon it breaks into streaks."}
                edge: {type: number, description: "0 to 1: how much darker the rim is."}
                widest_mm: {type: number, description: Sets how far a load of ink goes.}
          paused: {$ref: "#/components/schemas/paused"}
          mode: {$ref: "#/components/schemas/mode"}
          exhibit: {$ref: "#/components/schemas/exhibit"}
    synced:
      summary: Ends a snapshot.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [count]
        properties:
          type: {const: synced}
          count: {type: integer, minimum: 0, description: Strokes that the snapshot held.}
    hover:
      summary: A tablet's pen above the page. The newest for each pen wins.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [pen, x, y, tool, near]
        properties:
          type: {const: hover}
          pen: {$ref: "#/components/schemas/pen_name"}
          x: {type: number, description: In mm.}
          y: {type: number, description: In mm.}
          tool: {$ref: "#/components/schemas/tool"}
          near: {type: boolean, description: False when the pen has left the tablet's range.}
    ink:
      summary: >-
        New rows of a stroke under the pen, smoothed. May be dropped for a slow client. Ignore it
        for a stroke already seen in `stroke` or `erase`. Erasers make none.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
          - $ref: "#/components/schemas/heading"
        required: [start, points, tail]
        properties:
          type: {const: ink}
          start:
            type: integer
            minimum: 0
            description: The first row's index in its stroke. Never join rows across a gap.
          points:
            description: The new rows, which no later `ink` changes.
            allOf: [{$ref: "#/components/schemas/rows"}]
          tail:
            description: Predicted rows, perhaps none. The next `ink` replaces them.
            allOf: [{$ref: "#/components/schemas/rows"}]
    stroke:
      summary: A whole stroke, at pen-up, when it is improved, and when its erasing is undone.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
          - $ref: "#/components/schemas/heading"
        required: [order, revision, final, points]
        properties:
          type: {const: stroke}
          order: {type: integer, minimum: 0, description: Rises as strokes are finished.}
          revision: {$ref: "#/components/schemas/revision"}
          final:
            type: boolean
            description: The shape has settled, and a robot may draw it, once.
          points:
            description: The stroke as it is to be shown.
            allOf: [{$ref: "#/components/schemas/rows"}]
          raw:
            description: The stroke as it was written. Only on a websocket with `raw=1`.
            allOf: [{$ref: "#/components/schemas/rows"}]
    erase:
      summary: Strokes that leave the page, finished or still wet.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [page, strokes]
        properties:
          type: {const: erase}
          page: {$ref: "#/components/schemas/page_id"}
          strokes:
            type: array
            description: All that one step removed.
            items:
              type: object
              required: [stroke, revision]
              properties:
                stroke: {$ref: "#/components/schemas/stroke_id"}
                revision: {$ref: "#/components/schemas/revision"}
    particles:
      summary: A frame of simulated ink. It replaces the last, and an empty one ends the motion.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [frame, count, origin, unit, colors, data]
        properties:
          type: {const: particles}
          frame: {type: integer, description: Rises with each frame made; gaps are normal.}
          count: {type: integer, description: Particles in the frame.}
          origin:
            type: array
            items: {type: number}
            description: The x and y that positions are counted from, in mm.
          unit: {type: number, description: Millimetres in one step of a position.}
          colors:
            type: array
            maxItems: 8
            items: {type: string}
            description: "The inks, as #rrggbbaa."
          data:
            type: string
            contentEncoding: base64
            x-msgpack: bin
            description: 8 bytes for each particle, as docs/particles.md lays out.
    style:
      summary: >-
        A character's or a word's script and features, and again if its strokes change. It replaces
        any that shares a stroke with it, and ends when one of its strokes is erased. The page's
        latest 64 follow a snapshot.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [page, strokes, script, probabilities, features]
        properties:
          type: {const: style}
          page: {$ref: "#/components/schemas/page_id"}
          strokes:
            type: array
            description: The character's strokes.
            items: {$ref: "#/components/schemas/stroke_id"}
          script: {$ref: "#/components/schemas/script"}
          probabilities: {$ref: "#/components/schemas/probabilities"}
          features:
            type: object
            description: Measures of the writing, by name.
            additionalProperties: {type: number}
    verdict:
      summary: The script of the page so far, when it changes and after a snapshot. The newest wins.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [page, script, probabilities, characters, others]
        properties:
          type: {const: verdict}
          page: {$ref: "#/components/schemas/page_id"}
          script: {$ref: "#/components/schemas/script"}
          probabilities: {$ref: "#/components/schemas/probabilities"}
          characters: {type: integer, description: The Chinese characters that it rests on.}
          others:
            type: integer
            description: Words and drawings. Unless they are the fewer, `script` is null.
    advice:
      summary: How the newest Chinese character differs from a master's, to the client that asked.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [masters, master, strokes, score, reasons]
        properties:
          type: {const: advice}
          masters:
            type: array
            description: Who may be asked for. A watch token gets only the shipped masters.
            items: {type: string}
          master: {type: [string, "null"], description: Who was asked for.}
          strokes:
            type: array
            description: The character's strokes. None if there is no master or no character.
            items: {$ref: "#/components/schemas/stroke_id"}
          score: {type: [number, "null"], description: As `inkd verify` gives it.}
          reasons:
            type: array
            description: The largest difference first.
            maxItems: 3
            items:
              type: object
              required: [feature, deviations, difference, advice]
              properties:
                feature: {type: string, description: A name among the `features` of `style`.}
                deviations: {type: number, description: "Signed, in the master's standard deviations."}
                difference:
                  type: object
                  description: What differs, in `en` and `zh`.
                  additionalProperties: {type: string}
                advice:
                  type: object
                  description: What to change, in `en` and `zh`.
                  additionalProperties: {type: string}
    lesson:
      summary: A character to trace, to the client that asked. It is on no page.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [lessons, character, calligrapher, points, counts, starts]
        properties:
          type: {const: lesson}
          lessons:
            type: integer
            maximum: 12
            description: How many the library offers. With 0 this is the built-in character.
          character: {$ref: "#/components/schemas/label"}
          calligrapher: {$ref: "#/components/schemas/label"}
          points: {$ref: "#/components/messages/replay/payload/properties/points"}
          counts: {$ref: "#/components/messages/replay/payload/properties/counts"}
          starts: {$ref: "#/components/messages/replay/payload/properties/starts"}
    restyle:
      summary: A character of the page in each style, to the client that asked. It is on no page.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [page, strokes, generated, styles]
        properties:
          type: {const: restyle}
          page: {$ref: "#/components/schemas/page_id"}
          strokes: {$ref: "#/components/messages/style/payload/properties/strokes"}
          generated: {const: true, description: A model made the pictures. Say so beside them.}
          styles:
            type: array
            description: As `inkd restyle --list` gives them.
            items:
              type: object
              required: [name, chinese, script, source, image]
              properties:
                name: {type: string, description: For the `robot` command's `style`.}
                chinese: {type: string, description: Its name in Chinese.}
                script: {type: string, description: The script whose brushwork it has.}
                source: {type: string, description: The hand or font that it was learned from.}
                image:
                  type: string
                  contentEncoding: base64
                  contentMediaType: image/png
                  x-msgpack: bin
                  description: Black on white, 128 px square, with the text chunk `generated`.
    matches:
      summary: >-
        The library's nearest characters to the one just written, and again if it gains strokes.
        Each replaces the last, and the newest wins. Only on the websocket.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [page, strokes, library, held, matches]
        properties:
          type: {const: matches}
          page: {$ref: "#/components/schemas/page_id"}
          strokes:
            type: array
            description: >-
              The character's strokes. None after an erase or a page change, or if the newest ink
              is no character.
            items: {$ref: "#/components/schemas/stroke_id"}
          library:
            type: [integer, "null"]
            description: How many characters it holds, or null if it cannot be read.
          held:
            type: boolean
            description: The library seems to hold this character. If not, the matches only resemble it.
          matches:
            type: array
            description: Best first.
            maxItems: 6
            items:
              type: object
              required: [id, score, character, calligrapher, script, work, image]
              properties:
                id: {$ref: "#/components/schemas/match_id"}
                score: {type: number, description: "Higher is nearer, up to 1."}
                character: {$ref: "#/components/schemas/label"}
                calligrapher: {$ref: "#/components/schemas/label"}
                script: {$ref: "#/components/schemas/label"}
                work: {$ref: "#/components/schemas/label"}
                image:
                  type: string
                  contentEncoding: base64
                  contentMediaType: image/png
                  x-msgpack: bin
                  description: Black ink on nothing, 128 px square.
    replay:
      summary: How a match was probably written, to the one client that asked. It is on no page.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [match, points, counts, starts]
        properties:
          type: {const: replay}
          match: {$ref: "#/components/schemas/match_id"}
          points:
            description: The rows of every stroke in turn, with a pixel of `image` as one mm.
            allOf: [{$ref: "#/components/schemas/rows"}]
          counts:
            type: array
            description: How many of the rows each stroke has.
            items: {type: integer, minimum: 1}
          starts:
            type: array
            description: When each stroke begins, in seconds from the first.
            items: {type: number}
    status:
      summary: >-
        The daemon's state, within 0.1 s of a change. Offline, it has no field but `online`. The
        last will carries the `seq` of the moment when the daemon connected.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [online]
        properties:
          type: {const: status}
          online: {type: boolean, description: False once the broker has lost the daemon.}
          page: {$ref: "#/components/schemas/page_id"}
          last_seq:
            type: integer
            description: The `seq` of the newest `stroke` or `erase` sent on this connection, or 0.
          changes:
            type: integer
            description: >-
              How many `stroke` and `erase` messages this connection has sent since its last `hello`.
              A subscriber that counted fewer has lost some.
          pending: {type: integer, minimum: 0, description: Strokes that are not yet final.}
          paused: {$ref: "#/components/schemas/paused"}
          settings: {$ref: "#/components/schemas/settings"}
          mode: {$ref: "#/components/schemas/mode"}
          exhibit: {$ref: "#/components/schemas/exhibit"}
          tablets:
            type: array
            description: The tablets that are being read.
            items:
              type: object
              required: [pen, name, problem]
              properties:
                pen: {$ref: "#/components/schemas/pen_name"}
                name: {type: string, description: As the tablet gives it.}
                problem: {type: [string, "null"], description: Why it could not be grabbed.}
          polishing: {type: boolean, description: True until a polish has sent its last revision.}
          hand:
            type: [object, "null"]
            description: The stored hand that is in use, once it has been loaded.
            properties:
              writer: {type: string, description: Whose it is.}
              words: {type: integer, minimum: 0, description: How many words are stored.}
              error: {type: [string, "null"], description: Why the store cannot be used just now.}
          journal:
            type: [object, "null"]
            description: Whether ink is reaching the disk. The demo has none.
            properties:
              state: {enum: [ok, low, full, damaged, failed], description: Ink flows in every state.}
              error: {type: [string, "null"], description: 'For the user, unless the state is ok.'}
              free_bytes: {type: [integer, "null"], description: On the journal's disk.}
              unsaved: {type: integer, minimum: 0, description: Strokes and revisions that wait.}
          neatener:
            enum: [starting, ready]
            description: While it starts, ink flows and revisions wait.
          sources:
            type: array
            description: Every source but the browser pad.
            items:
              type: object
              required: [name, state]
              properties:
                name:
                  type: string
                  description: "`auto`, `replay`, `synthetic writer`, or a tablet's spec."
                state: {$ref: "#/components/schemas/source_state"}
                tablets:
                  type: array
                  description: What `auto` has found.
                  items:
                    type: object
                    required: [name, source, state]
                    properties:
                      name: {type: string, description: As the tablet gives it.}
                      source: {type: string, description: "Its spec, such as `evdev:PATH`."}
                      state: {$ref: "#/components/schemas/source_state"}
                      problem: {type: string, description: "Why it is not read, and the cure."}
          latency_ms:
            type: [object, "null"]
            description: From pen-up to the first neat revision, over the last 256 strokes.
            properties:
              p50: {type: number, description: "The median, in ms."}
              p99: {type: number, description: "The 99th percentile, in ms."}
          drops:
            type: object
            description: Totals for this run, over all subscribers.
            properties:
              ink: {type: integer, description: "`ink` messages dropped."}
              overflows: {type: integer, description: Backlogs replaced by a snapshot.}
          mqtt:
            enum: [connected, connecting, null]
            description: The link to the broker; null without `--mqtt`.
          robot:
            type: [object, "null"]
            description: Null without `--robot`.
            properties:
              spec: {type: string, description: "As given to `--robot`, without any password."}
              kind: {enum: [sim, grbl, ebb, dobot, ros], description: Its driver.}
              state:
                enum: [starting, disarmed, needs_origin, armed, drawing, paused, waiting_for_paper]
                description: It starts disarmed, and any fault disarms it.
              reason: {type: string, description: "Why it last disarmed, in words."}
              fault: {type: boolean, description: That was not at someone's request.}
              follow: {enum: [strokes, wet, null], description: What it takes from the pen now.}
              backlog: {type: integer, minimum: 0, description: Strokes that it has yet to finish.}
              job:
                type: [object, "null"]
                description: How far the running job is.
                properties:
                  sheet: {type: integer, description: Counted from 1.}
                  sheets: {type: integer, description: In the whole job.}
                  done_s: {type: number, description: As the controller has confirmed.}
                  duration_s: {type: number, description: Of the whole job.}
              last_job:
                type: [object, "null"]
                description: The last job that ended.
                properties:
                  name: {type: string, description: As its sender gave it.}
                  error: {type: [string, "null"], description: Null if it was drawn whole.}
              token: {type: string, description: For commands over MQTT. New at each disarming.}
        if: {properties: {online: {const: true}}}
        then:
          required: [page, last_seq, pending, paused, settings, neatener, sources, latency_ms,
                     drops, mqtt, robot, mode, tablets]
    ok:
      summary: A command with an `id` was carried out. It follows the messages that it caused.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [id]
        properties:
          type: {const: ok}
          id: {$ref: "#/components/schemas/command_id"}
    error:
      summary: A command was refused. The connection stays open.
      payload:
        allOf:
          - $ref: "#/components/schemas/envelope"
        required: [id, code, message]
        properties:
          type: {const: error}
          id:
            type: [string, number, "null"]
            description: The command's, or null if it had none that could be read.
          code:
            enum: [malformed, invalid, too_large, unsupported, forbidden, unavailable]
            description: >-
              Not a map in either encoding; an unknown type or a bad field; past a limit; not over
              MQTT, or with no robot; not for this client or in an exhibit; a question that failed
              or gave way to a newer one, or what the robot could not do.
          message: {type: string, description: "The cause, fit to show to a user."}

    pen_command:
      summary: >-
        Samples of a pen that is on the page. The stroke stays open until `up`, a lost connection or
        10 s of silence. `up` and `cancel` hold even if the points are refused.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: pen}
          points:
            type: array
            x-msgpack: the same lists, or bin of little-endian float32
            description: >-
              Rows of x and y (mm, within 100,000 of 0), t (s, on any clock, within 1e11 of 0),
              pressure (0..1), tilt_x and tilt_y (degrees). Time that falls stands still.
            items: {type: array, items: {type: number}, minItems: 6, maxItems: 6}
          up: {type: boolean, default: false, description: The pen lifts after these points.}
          cancel:
            type: boolean
            default: false
            description: Takes the open stroke back, as for a palm.
          pointer:
            type: boolean
            default: false
            description: >-
              These points are from the pointer of the daemon's own desktop. The stroke is dropped
              if it begins with a contact on a tablet that the daemon reads and has not grabbed.
          pen:
            type: string
            maxLength: 64
            default: pen
            description: Which of this connection's pens. Sixteen may be down at once.
          tool: {$ref: "#/components/schemas/tool"}
    erase_command:
      summary: Erases strokes, as one step. One id that is not of this page refuses them all.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        required: [strokes]
        properties:
          type: {const: erase}
          strokes:
            type: array
            description: The strokes to erase.
            items: {$ref: "#/components/schemas/stroke_id"}
    undo_command:
      summary: Takes back the page's last stroke or erase, if there is one.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: undo}
    redo_command:
      summary: Repeats what was last undone, unless something has been done since.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: redo}
    new_page_command:
      summary: Ends open strokes and turns to a blank page.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: new_page}
    open_page_command:
      summary: Ends open strokes and turns to an earlier page.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        required: [page]
        properties:
          type: {const: open_page}
          page: {$ref: "#/components/schemas/page_id"}
    previous_page_command:
      summary: Turns to the page that was made before this one, if there is one.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: previous_page}
    next_page_command:
      summary: Turns to the page that was made after this one, if there is one.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: next_page}
    mode_command:
      summary: Chooses whether the tablets' pens write or point.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        required: [mode]
        properties:
          type: {const: mode}
          mode: {$ref: "#/components/schemas/mode"}
    pause_command:
      summary: Ends open strokes, and ignores every pen until `resume`.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: pause}
    resume_command:
      summary: Ends a pause.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: resume}
    set_command:
      summary: Changes the named settings, for what is written afterwards.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        required: [settings]
        properties:
          type: {const: set}
          settings: {$ref: "#/components/schemas/settings"}
    polish_command:
      summary: Revises the page with all that has been learned, and with the present settings.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: polish}
    done_command:
      summary: Ends a visit to an exhibit, whose ink and hand are forgotten. Elsewhere, `new_page`.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: done}
    sync_command:
      summary: Asks for a snapshot.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: sync}
    replay_command:
      summary: >-
        Asks for a `replay`, and changes nothing, so a watch token may too. Later commands do not
        wait for it. Only on the websocket.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        required: [match]
        properties:
          type: {const: replay}
          match: {$ref: "#/components/schemas/match_id"}
    advice_command:
      summary: Asks for an `advice`. A watch token and an exhibit allow it. Only on the websocket.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: advice}
          master: {type: [string, "null"], description: "One of `masters`, or null to list them."}
    lesson_command:
      summary: Asks for a `lesson`. An exhibit allows it, and a watch token not. Only on the websocket.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        properties:
          type: {const: lesson}
          number: {type: integer, default: 0, description: Which one. Numbers wrap round.}
    restyle_command:
      summary: Asks for a `restyle`. A watch token and an exhibit allow it. Only on the websocket.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        required: [strokes]
        properties:
          type: {const: restyle}
          strokes:
            type: array
            description: Just those of a `style` that still holds, and has a `script`.
            items: {$ref: "#/components/schemas/stroke_id"}
    robot_command:
      summary: Controls the robot. Without `--robot` it is answered `unsupported`.
      payload:
        allOf:
          - $ref: "#/components/schemas/command"
        required: [action]
        properties:
          type: {const: robot}
          action:
            enum: [arm, disarm, pause, resume, stop, home, origin, load, plot, restyle]
            description: What the robot is to do. Anyone may stop it.
          follow: {type: boolean, default: true, description: "For `arm`: also follow the pen."}
          position:
            type: array
            items: {type: number}
            description: "For `origin`: the handle's x, y and z, in the machine's mm."
          points:
            description: "For `load`: more of a job's rows, with t running across the job."
            allOf: [{$ref: "#/components/schemas/rows"}]
          start: {type: integer, default: 0, description: "For `load`: the first row's index."}
          counts: {type: array, items: {type: integer}, description: "For `plot`: each stroke's rows."}
          characters: {type: array, items: {type: integer}, description: Each stroke's character.}
          name: {type: string, description: "The job's, for `last_job`."}
          layout: {type: object, description: The job's layout settings.}
          widths: {type: boolean, default: false, description: "Depth is from width, not pressure."}
          outline: {type: boolean, default: false, description: "Only run round it, lifted."}
          resume: {type: boolean, default: false, description: Go on from where it was broken off.}
          strokes: {$ref: "#/components/messages/restyle_command/payload/properties/strokes"}
          style: {type: string, description: "For `restyle`, which is not obeyed over MQTT: a name."}
          token: {type: string, description: "Over MQTT: `status.robot.token`."}
          writer: {type: string, description: "Over MQTT: the sender's name for itself."}
          sequence: {type: integer, description: "Over MQTT: one more than its last with this token."}
          sent: {type: number, description: "Over MQTT: the Unix time of sending."}
    sync_request:
      summary: Asks for a snapshot. The payload is ignored, and so is a request that was retained.
    robot_stop:
      summary: Halts, lifts and disarms. The payload is ignored.
    robot_beat:
      summary: Asks for the ink that is begun from now on. A station serves 8 tokens at most.
      payload:
        type: object
        required: [token, clock, wet]
        properties:
          token: {type: string, pattern: "^[0-9a-f]{16}$", description: New at each arming.}
          clock: {type: number, description: "The follower's own, in seconds."}
          wet: {type: boolean, description: It wants `ink` too.}
    robot_feed:
      summary: >-
        The answer to a beat, or an `ink`, `stroke` or `erase` with the fields below. The
        follower stops if one is retained, repeated, missing, over 2 s old or from another run.
      payload:
        type: object
        required: [type, run, seq, sent]
        properties:
          type: {enum: [beat, ink, stroke, erase], description: Which message this is.}
          run: {type: string, description: Random at each start of the station.}
          seq: {type: integer, minimum: 1, description: "Counts from 1 for each token, without gaps."}
          sent: {type: number, description: When it left by the follower's clock.}
          page_mm:
            type: array
            items: {type: number}
            description: "In a `beat`: the page's width and height."
          page: {$ref: "#/components/schemas/page_id"}
          stroke: {$ref: "#/components/schemas/stroke_id"}
          color: {$ref: "#/components/schemas/heading/properties/color"}
          start: {$ref: "#/components/messages/ink/payload/properties/start"}
          order: {$ref: "#/components/messages/stroke/payload/properties/order"}
          revision: {$ref: "#/components/schemas/revision"}
          final: {$ref: "#/components/messages/stroke/payload/properties/final"}
          points:
            description: "Of an `ink` or a `stroke`."
            allOf: [{$ref: "#/components/schemas/rows"}]
          strokes:
            type: array
            description: "In an `erase`: those that are never to be drawn."
            items:
              type: object
              properties:
                stroke: {$ref: "#/components/schemas/stroke_id"}
                revision: {const: 0, description: An undo does not bring it back.}

  schemas:
    script:
      enum: [seal, clerical, cursive, running, regular, null]
      description: Null if it is none of these.
    probabilities:
      type: object
      description: 0..1 by script, supposing that it is Chinese. Empty in a verdict on no character.
      additionalProperties: {type: number}
    envelope:
      type: object
      required: [type, station, run, seq]
      properties:
        type: {type: string, description: Which message this is.}
        station: {type: string, pattern: "^[a-z0-9_-]{1,64}$", description: The station's name.}
        run: {type: string, description: Random at each start of the daemon.}
        seq:
          type: integer
          minimum: 1
          description: Rises within a run. Gaps are normal, and each connection has its own numbers.
    command:
      type: object
      description: 1 MiB at most.
      required: [type]
      properties:
        type: {type: string, description: Which command this is.}
        id: {$ref: "#/components/schemas/command_id"}
    heading:
      type: object
      required: [stroke, page, pen, started, brush, color]
      properties:
        stroke: {$ref: "#/components/schemas/stroke_id"}
        page: {$ref: "#/components/schemas/page_id"}
        pen: {$ref: "#/components/schemas/pen_name"}
        started: {type: number, description: "When the pen landed, in Unix seconds."}
        brush: {type: string, description: A name among the `brushes` of `hello`.}
        color: {type: string, pattern: "^#[0-9a-f]{8}$", description: "#rrggbbaa."}
    rows:
      type: array
      x-msgpack: bin of little-endian float32, 28 bytes a row
      description: >-
        Rows of x and y (mm), t (s from the stroke's start), pressure (0..1), tilt_x and tilt_y
        (degrees) and width (mm).
      items: {type: array, items: {type: number}, minItems: 7, maxItems: 7}
    settings:
      type: object
      description: What shapes the ink.
      properties:
        brush: {type: string, description: A name among the `brushes` of `hello`.}
        neatness:
          type: number
          minimum: 0
          maximum: 1
          description: How far writing moves toward its means; 0 leaves it as written.
        level:
          type: number
          minimum: 0
          maximum: 1
          description: How far lines of text are straightened and spaced; 0 is off.
        writer:
          type: [string, "null"]
          minLength: 1
          maxLength: 64
          description: Whose stored hand is used and added to. With null, nothing is stored.
        smoothing: {type: number, minimum: 0, maximum: 1, description: Of wet ink; 0 is off.}
        color:
          type: string
          pattern: "^#([0-9a-fA-F]{2}){3,4}$"
          description: "Of new strokes: #rrggbb or #rrggbbaa. It is reported with its alpha."
        theme: {enum: [paper, chalkboard], description: What displays draw the ink on.}
        guide: {enum: [none, ruled, grid], description: Lines under the ink. `grid` is the 米 grid.}
        particles: {type: boolean, description: Whether the viewer asks for `particles` frames.}
    mode:
      enum: [writing, pointer]
      description: In pointer mode, tablets make no ink and no `hover`. The pad still writes.
    source_state:
      enum: [starting, playing, ended, searching, reading, unplugged, denied, failed, unknown]
      description: >-
        A recording plays and ends. A tablet is read, unplugged, denied for want of permission,
        failed, or of an unknown kind. With no tablet, `auto` is searching.
    stroke_id: {type: string, description: "A stroke's id: opaque, and never reused."}
    page_id: {type: string, description: "A page's id: opaque, and never reused."}
    match_id: {type: integer, description: A character of the library that `matches` has shown.}
    label:
      type: [string, "null"]
      maxLength: 80
      description: The user's own text, to be shown as text. Null if there is none.
    pen_name: {type: string, description: Tells pens apart. They may overlap in time.}
    tool: {enum: [pen, eraser], description: An eraser removes the strokes that it touched.}
    exhibit:
      type: [object, "null"]
      description: Null without `--exhibit`.
      required: [state]
      properties:
        state: {enum: [idle, visited], description: Whether the page is a visitor's.}
    paused: {type: boolean, description: "While true, pens are ignored."}
    revision:
      type: integer
      minimum: 1
      description: For one stroke the highest wins, across `stroke` and `erase`.
    command_id:
      type: [string, number]
      maxLength: 64
      description: Chosen by the client. A command that has one is answered by `ok`.
