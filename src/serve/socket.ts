/** OpenEnv's WebSocket: each message gets one answer, in order. */
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { answerRpc } from './mcp';
import type { Player } from './player';
import type { Seat, Seats } from './seats';
import { MAX_MESSAGE_BYTES, Refusal, read, readJson } from './wire';

const envelopeSchema = z.object({ type: z.string(), data: z.unknown().optional() });

/** Bytes of answers that a client may leave unread. */
const MAX_UNREAD = 8 * MAX_MESSAGE_BYTES;
const CLOSE_CODES = { asked: 1000, policy: 1008, later: 1013 };

/** `undefined` when the client takes its leave. */
async function answer(seats: Seats, player: Player, text: string): Promise<object | undefined> {
  const { type, data } = read(envelopeSchema, readJson(text));
  switch (type) {
    case 'reset':
      return { type: 'observation', data: await player.reset(data) };
    case 'step':
      return { type: 'observation', data: await player.step(data) };
    case 'state':
      return { type, data: player.state() };
    case 'mcp':
      return { type, data: await answerRpc(seats, data, player) };
    case 'close':
      return undefined;
    default:
      throw new Refusal('UNKNOWN_TYPE', 'A message’s type is one of reset, step, state, mcp and close.');
  }
}

/** With `sessionId` the socket joins a session that `/mcp` made, which then outlasts it. */
export function attach(socket: WebSocket, seats: Seats, sessionId: string | null): void {
  // A broken or oversized frame. The library closes the socket, with the code that says why.
  socket.on('error', () => {});
  function send(message: object): void {
    if (socket.bufferedAmount > MAX_UNREAD) socket.terminate();
    else socket.send(JSON.stringify(message));
  }
  function refuse(error: unknown): void {
    const { message, code } = seats.refusalOf(error);
    send({ type: 'error', data: { message, code } });
  }
  let seat: Seat;
  try {
    seat = sessionId === null ? seats.take() : seats.find(sessionId);
    if (seat.onClose) throw new Refusal('SESSION_ERROR', 'The session already has a WebSocket.');
  } catch (error) {
    refuse(error);
    socket.close(CLOSE_CODES.later);
    return;
  }
  const onClose = (reason: string): void => socket.close(reason ? CLOSE_CODES.policy : CLOSE_CODES.asked, reason);
  seat.onClose = onClose;
  async function release(): Promise<void> {
    if (seat.onClose === onClose) seat.onClose = undefined;
    if (sessionId === null) await seat.close();
  }
  // The seat is freed first, so that a client which waits for the end finds room for its next episode.
  const hangUp = (): Promise<void> => release().then(() => socket.close(CLOSE_CODES.asked));
  socket.on('message', (bytes) => {
    if (socket.readyState !== socket.OPEN) return;
    seat
      .use((player) => answer(seats, player, String(bytes)))
      .then((reply) => (reply ? send(reply) : hangUp()), refuse);
  });
  socket.on('close', release);
}
