import { LonglineError } from "../../shared/errors.ts";

const LONGEST_LATENCY_MS = 30;

/** One direction of a connection. Like TCP, it delivers in order until it delivers nothing more. */
class Pipe {
  dead = false;
  /** How many of the next numbered frames arrive twice. */
  repeats = 0;
  readonly #clock;
  readonly #dice;
  #freeAt = 0;

  constructor({ clock, dice }) {
    this.#clock = clock;
    this.#dice = dice;
  }

  send(deliver) {
    const now = this.#clock.now();
    this.#freeAt = Math.max(this.#freeAt, now + this.#dice.between(1, LONGEST_LATENCY_MS));
    this.#clock.after(this.#freeAt - now, () => this.dead || deliver());
  }

  sendFrame(text, deliver) {
    this.send(deliver);
    if (this.repeats === 0 || !/^\{"type":"(batch|ack|orders|start|claim)/.test(text)) return;
    this.repeats -= 1;
    this.send(deliver);
  }

  stall(ms) {
    this.#freeAt = Math.max(this.#freeAt, this.#clock.now() + ms);
  }
}

/** A WebSocket between a `Line` and an object. */
class Connection {
  readonly role;
  readonly up;
  readonly down;
  readonly #clock;
  readonly #events;
  #socket = null;

  constructor(world, role, events) {
    this.role = role;
    this.up = new Pipe(world);
    this.down = new Pipe(world);
    this.#clock = world.clock;
    this.#events = events;
  }

  /** The object has accepted it. */
  attach(socket) {
    this.#socket = socket;
    this.down.send(() => this.#events.open());
  }

  toObject(text, onArrival) {
    this.up.sendFrame(text, () => {
      onArrival();
      this.#socket.receive(text);
    });
  }

  toClient(text) {
    this.down.sendFrame(text, () => this.#events.message(text));
  }

  closeFromClient() {
    this.up.send(() => this.#socket?.peerClosed());
  }

  closeFromObject(cause?) {
    this.down.send(() => this.#events.close(cause));
  }

  silence() {
    this.up.dead = true;
    this.down.dead = true;
  }

  /** What is on its way is lost. Whichever end is not told finds out by the silence. */
  cut(told = "both") {
    this.silence();
    if (told !== "object") this.#clock.after(1, () => this.#events.close());
    if (told !== "client") this.#clock.after(1, () => this.#socket?.peerClosed());
  }
}

/** Every connection of a keeper, the runner or a subscriber. */
export class Network {
  /** When the server last had word from each role. */
  readonly heardAt = {};
  readonly #world;
  readonly #connections = new Set();
  #machineBackAt = 0;

  constructor(world) {
    this.#world = world;
  }

  /** The connections that a client in one of these roles still holds. */
  of(...roles) {
    return [...this.#connections].filter(({ role }) => roles.includes(role));
  }

  /** As a laptop asleep: nothing passes to or from the machine, and nothing is closed. */
  isolateMachine(ms) {
    this.#machineBackAt = this.#world.clock.now() + ms;
    for (const connection of this.of("keeper", "runner")) connection.silence();
  }

  heal() {
    this.#machineBackAt = 0;
  }

  dial(role, object, ticket, events) {
    const { clock } = this.#world;
    const connection = new Connection(this.#world, role, events);
    const heard = () => {
      this.heardAt[role] = clock.now();
    };
    this.#connections.add(connection);
    if (role !== "subscriber" && clock.now() < this.#machineBackAt) connection.silence();
    connection.up.send(() => {
      heard();
      object.upgrade(connection, ticket).catch((error) => {
        connection.closeFromObject(error instanceof LonglineError ? error : new Error("500"));
      });
    });
    return {
      send: (text) => connection.toObject(text, heard),
      close: () => {
        this.#connections.delete(connection);
        connection.closeFromClient();
      },
    };
  }
}
