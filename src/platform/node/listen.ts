import { once } from 'node:events';
import type { Server } from 'node:http';
import { InputError, messageOf } from '../../core/errors';

export async function listen(server: Server, port: number, host: string): Promise<void> {
  if (port > 65535) throw new InputError(`There is no port ${port}. Choose one up to 65535.`);
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EADDRNOTAVAIL')
      throw new InputError(`Cannot serve on ${host}: this machine has no such address. Choose another with --host.`);
    const cause = error.code === 'EADDRINUSE' ? 'another program is using it' : messageOf(error);
    throw new InputError(`Cannot serve on port ${port}: ${cause}. Choose another with --port N.`);
  });
}
