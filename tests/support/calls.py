"""The routes without the socket: a body in, the JSON answer out."""

import json

from bayes_boundary.api.formats import FORMATS
from bayes_boundary.api.problems import refusing
from bayes_boundary.api.routes import ROUTES
from bayes_boundary.settings import Limits

FUNCTIONS = {path.removeprefix("/v1/"): function for path, function, _ in ROUTES}


def call(route, **body):
    function = FUNCTIONS[route]
    with refusing(Limits()):
        answer = function(function.__annotations__["request"].model_validate(body))
    return json.loads(b"".join(FORMATS["json"].write(answer)))
