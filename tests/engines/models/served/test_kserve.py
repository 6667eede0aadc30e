import asyncio
import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import numpy as np
import pytest
from aiohttp import web

from engines.errors import InputError
from engines.models.served.kserve import RemoteFault, RemoteSession
from engines.settings import Settings

PIXELS = np.arange(6).reshape(1, 2, 3) / 2
HEADER = "Inference-Header-Content-Length"


def serve(server, datatype, extensions, infer):
    ports = {
        "inputs": [{"name": "x", "datatype": datatype, "shape": [-1, 2, 3]}],
        "outputs": [{"name": "y", "datatype": datatype, "shape": [-1]}],
    }
    server.replies |= {"/v2": {"extensions": extensions}, "/v2/models/m": ports, "/v2/models/m/infer": infer}
    session = RemoteSession(f"{server.root}/v2/models/m", server.source)
    session.settings = Settings(retries=0)
    return session


def test_tensors_go_as_json_where_there_is_no_binary_extension(media_server):
    def double(_request, body):
        (given,) = body["inputs"]
        return {"outputs": [{**given, "name": "y", "data": [2 * value for value in given["data"]]}]}

    session = serve(media_server, "FP32", [], double)
    assert [(port.type, port.shape) for port in session.get_inputs()] == [("tensor(float)", [None, 2, 3])]
    np.testing.assert_array_equal(session.run(None, {"x": PIXELS.astype("float32")}), [2 * PIXELS])
    session.close()


def test_half_precision_goes_in_binary(media_server):
    def double(request, body):
        (given,) = json.loads(body[: int(request.headers[HEADER])])["inputs"]
        values = np.frombuffer(body[-given["parameters"]["binary_data_size"] :], "<f2")
        header = json.dumps({"outputs": [{**given, "name": "y"}]}).encode()
        return web.Response(body=header + (2 * values).tobytes(), headers={HEADER: str(len(header))})

    session = serve(media_server, "FP16", [], double)
    np.testing.assert_array_equal(session.run(["y"], {"x": PIXELS.astype("float16")}), [2 * PIXELS])
    session.close()


@pytest.mark.parametrize(
    "reply",
    [
        lambda *_request: web.json_response({"error": "unexpected shape"}, status=400),
        {"outputs": []},
        {"outputs": [{"name": "y", "datatype": "FP32", "shape": [3], "data": [1]}]},
    ],
)
def test_a_bad_reply_is_a_fault(media_server, reply):
    session = serve(media_server, "FP32", [], reply)
    with pytest.raises(RemoteFault):
        session.run(None, {"x": PIXELS.astype("float32")})
    session.close()


def test_a_session_can_be_dropped_inside_another_loop(media_server):
    sessions = [serve(media_server, "FP32", [], {})]
    connection = sessions[0]._session

    async def drop():
        sessions.clear()
        while not connection.closed:
            await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(drop(), 10))
    assert connection.closed


REAL_SERVER = """
import kserve

class Double(kserve.Model):
    async def get_input_types(self):
        return [{"name": "x", "datatype": self.name, "shape": [-1, 2, 3]}]

    async def predict(self, payload, headers=None):
        values = payload.inputs[0].as_numpy() * 2
        output = kserve.InferOutput("y", list(values.shape), self.name)
        output.set_data_from_numpy(values, binary_data=payload.use_binary_outputs)
        return kserve.InferResponse("1", self.name, [output], use_binary_outputs=payload.use_binary_outputs)

models = [Double(name) for name in ("FP32", "FP16")]
for model in models:
    model.ready = True
import uvicorn
configure = uvicorn.Config.__init__
uvicorn.Config.__init__ = lambda self, *given, **named: configure(self, *given, **{**named, "host": "127.0.0.1"})
kserve.ModelServer(enable_grpc=False).start(models)
"""


@pytest.mark.extended
@pytest.mark.skipif("KSERVE_PYTHON" not in os.environ, reason="KSERVE_PYTHON does not name a Python that has kserve")
def test_against_kserves_own_server(media_server):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    root = f"http://127.0.0.1:{port}/v2"
    with subprocess.Popen([os.environ["KSERVE_PYTHON"], "-c", REAL_SERVER, "--http_port", str(port)]) as server:
        try:
            for _attempt in range(240):
                with suppress(OSError), urllib.request.urlopen(f"{root}/health/ready"):
                    break
                time.sleep(0.25)
            for name, element in (("FP32", "float32"), ("FP16", "float16")):
                session = RemoteSession(f"{root}/models/{name}", media_server.source)
                np.testing.assert_array_equal(session.run(None, {"x": PIXELS.astype(element)}), [2 * PIXELS])
                session.close()
            with pytest.raises(InputError, match="HTTP 404"):
                RemoteSession(f"{root}/models/none", media_server.source)
        finally:
            server.kill()
