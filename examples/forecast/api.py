"""Stands in for a shop's API, with two weeks of made-up sales. It prints its address, and serves until it is stopped."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

PAGE = 10
SALES = [
    {
        "id": 2 * day + number + 1,
        "shop": shop,
        "sold_at": f"2024-03-{day + 1:02}T12:00:00Z",
        "amount": first + day * growth,
    }
    for day in range(14)
    for number, (shop, first, growth) in enumerate([("north", 100, 5), ("south", 200, -2)])
]


class Sales(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        after = int(parse_qs(urlsplit(self.path).query)["after"][0])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(SALES[after : after + PAGE]).encode())


server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Sales)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
