"""The routes without the socket: a body in, the JSON answer out."""

import json
from typing import get_type_hints

from bayes_boundary.api.formats import FORMATS
from bayes_boundary.api.problems import refusing
from bayes_boundary.api.routes import ROUTES
from bayes_boundary.engine.budget import Budget, spending
from bayes_boundary.settings import Limits

FUNCTIONS = {route.path.removeprefix("/v1/"): route.function for route in ROUTES}
LIMITS = Limits()


def call(route, **body):
    function = FUNCTIONS[route]
    with (
        refusing(LIMITS),
        spending(Budget(LIMITS.max_proof_cells, LIMITS.max_draws, max_work=LIMITS.max_work)),
    ):
        answer = function(get_type_hints(function)["request"].model_validate(body))
        answer.require_finite()
    return json.loads(b"".join(FORMATS["json"].write(answer)))
