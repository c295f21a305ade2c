from hawk.catalogue._errand import errand
from hawk.options.errands import ExampleOptions

PROCESS = errand("An example request", ExampleOptions, "hawk.examples.packed:run", "_example")
