"""Operations on runs of 64 small integers, which the compiler does not find by itself.

They are written in LLVM's portable vector types, and can be called from kernels only.
"""

from typing import Any

from llvmlite import ir
from numba import extending, int16, int64, uint64, void

RUN = 64
intrinsic: Any = extending.intrinsic  # its callers do not pass the first argument
_VECTOR = ir.VectorType(ir.IntType(16), RUN)


def _run_in(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


@intrinsic
def at_most(typing: Any, row: Any, start: Any, bound: Any) -> Any:
    """One bit for each of `row[start : start + RUN]`: whether it is at most `bound`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        run = builder.load(_run_in(context, builder, row, *values[:2]), align=2)
        first = builder.insert_element(_VECTOR(None), values[2], ir.IntType(32)(0))
        bounds = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), RUN)(None))
        return builder.bitcast(builder.icmp_signed("<=", run, bounds), ir.IntType(RUN))

    return uint64(row, int64, int16), generate


@intrinsic
def lower(typing: Any, lanes: Any, lane: Any, gaps: Any, more_gaps: Any, start: Any) -> Any:
    """lanes = min(lanes, max(gaps, more_gaps)), for one run."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = [
            _run_in(context, builder, lanes, values[array], values[at])
            for array, at in ((0, 1), (2, 4), (3, 4))
        ]
        least, a, b = (builder.load(place, align=2) for place in places)
        joint = builder.select(builder.icmp_signed(">", a, b), a, b)
        lowest = builder.select(builder.icmp_signed("<", joint, least), joint, least)
        builder.store(lowest, places[0], align=2)
        return context.get_dummy_value()

    return void(lanes, int64, gaps, more_gaps, int64), generate


@intrinsic
def bit_count(typing: Any, bits: Any) -> Any:
    return int64(uint64), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return int64(uint64), generate
