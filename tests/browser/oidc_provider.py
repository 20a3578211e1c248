"""Stands in for an identity provider at the HTTP boundary. It signs in `server.email` at once."""

import json
import time
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

KEY = RSAKey.generate_key(2048, {"kid": "one"})


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        url, asked = self.server.url, dict(parse_qsl(urlsplit(self.path).query))
        if "redirect_uri" in asked:
            self.server.nonce = asked["nonce"]
            back = urlencode({"code": "code", "state": asked["state"]})
            return self.answer({}, 302, Location=f"{asked['redirect_uri']}?{back}")
        places = dict.fromkeys(
            ["issuer", "authorization_endpoint", "token_endpoint", "jwks_uri"], url
        )
        self.answer(places | {"keys": [KEY.as_dict(private=False)]})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        server, now = self.server, int(time.time())
        claims = {
            "iss": server.url,
            "aud": "app",
            "sub": server.email,
            "iat": now,
            "exp": now + 600,
        }
        claims |= {"nonce": server.nonce, "email": server.email, "email_verified": True}
        token = jwt.encode({"alg": "RS256", "kid": "one"}, claims, KEY)
        self.answer({"access_token": "access", "token_type": "Bearer", "id_token": token})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
