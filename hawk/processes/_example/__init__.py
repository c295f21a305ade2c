from hawk.service.web.errand import errand
from hawk.service.web.errand_options import ExampleOptions

PROCESS = errand("An example request", ExampleOptions, "_example")
