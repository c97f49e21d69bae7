"""mute_server.py PORT SECONDS: listens on loopback, prints its port, and hangs up on each caller after so long."""

import socket
import sys
import threading

server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
print(server.getsockname()[1], flush=True)
while True:
    threading.Timer(float(sys.argv[2]), server.accept()[0].close).start()
