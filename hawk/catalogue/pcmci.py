from hawk.catalogue._series import ASSUMPTIONS, PCMCI_CITATIONS
from hawk.declaration import COMMON, Process
from hawk.options.pcmci import PcmciOptions

PROCESS = Process(
    identifier="pcmci",
    title="Causal graph (PCMCI+)",
    question="How do all my variables drive one another?",
    abstract="PCMCI+ tests every pair of variables at every lag, given the others that could "
    "explain their relation, and keeps the links that remain.",
    options=PcmciOptions,
    method="hawk.methods.pcmci.process:run",
    outputs=COMMON,
    example="hawk.examples.basin:request",
    assumptions=ASSUMPTIONS,
    citations=PCMCI_CITATIONS,
    preload=True,
)
