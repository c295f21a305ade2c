from hawk.service.web.errand import errand
from hawk.service.web.errand_options import ColumnsOptions

PROCESS = errand("A file's variables", ColumnsOptions, "_columns")
