from hawk.catalogue._errand import errand
from hawk.options.errands import ColumnsOptions

PROCESS = errand("A file's variables", ColumnsOptions, "hawk.methods.columns:run", "_columns")
