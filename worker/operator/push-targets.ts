import { MAX_PUSH_TARGETS } from "../../shared/limits.ts";
import type { PushTarget } from "../../shared/schema/push.ts";
import { standingOf } from "../platform/entrant.ts";
import type { Minter } from "./access.ts";
import type { Operator } from "./operator.ts";

interface Row {
  endpoint: string;
  keys: string;
  credential: string | null;
  root: string | null;
}

interface Device extends PushTarget {
  /** The viewer that it belongs to; null for one of the operator's own. */
  viewer: string | null;
}

/** The devices to notify, oldest first: those whose credential has not ended. */
export function devicesOf(operator: Operator): Device[] {
  const rows = operator.db.all<Row>("SELECT * FROM push_targets ORDER BY rowid");
  return rows.flatMap(({ endpoint, keys, credential: id, root }) => {
    const credential = id === null ? null : operator.credentials.get(id);
    if (credential === undefined || operator.secret.isReplaced(root)) return [];
    return {
      endpoint,
      keys: JSON.parse(keys),
      viewer: credential && viewerOf(operator, credential),
    };
  });
}

/** Viewers' devices are counted apart, and past the limit the viewer with the most loses its oldest. */
export function addDevice(operator: Operator, by: Minter, { endpoint, keys }: PushTarget): void {
  const { db } = operator;
  db.write(() => {
    if (!mayChange(operator, by, endpoint)) return;
    const values = [endpoint, JSON.stringify(keys), by.id, by.root];
    db.run("INSERT OR REPLACE INTO push_targets VALUES (?, ?, ?, ?)", ...values);
    const devices = devicesOf(operator);
    db.run(
      "DELETE FROM push_targets WHERE endpoint NOT IN (SELECT value FROM json_each(?))",
      JSON.stringify(devices.map((device) => device.endpoint)),
    );
    const isViewers = viewerOf(operator, by) !== null;
    const alike = devices.filter(({ viewer }) => (viewer !== null) === isViewers);
    if (alike.length <= MAX_PUSH_TARGETS) return;
    const held = ({ viewer }: Device): number => alike.filter((it) => it.viewer === viewer).length;
    const going = alike.reduce((most, each) => (held(each) > held(most) ? each : most));
    forgetDevice(operator, going.endpoint);
  });
}

export function removeDevice(operator: Operator, by: Minter, endpoint: string): void {
  if (mayChange(operator, by, endpoint)) forgetDevice(operator, endpoint);
}

export function forgetDevice({ db }: Operator, endpoint: string): void {
  db.write(() => db.run("DELETE FROM push_targets WHERE endpoint = ?", endpoint));
}

/** The operator may change any device, and a viewer only its own. */
function mayChange(operator: Operator, by: Minter, endpoint: string): boolean {
  const viewer = viewerOf(operator, by);
  const device = devicesOf(operator).find((each) => each.endpoint === endpoint);
  return viewer === null || device === undefined || device.viewer === viewer;
}

/** A viewer can sign in any number of browsers, and they all count as it. */
function viewerOf({ credentials }: Operator, by: Minter): string | null {
  if (by.id === null || standingOf(by) === "operator") return null;
  const credential = credentials.get(by.id);
  return (credential?.kind === "browser" && credential.parent) || by.id;
}
