"""Fixed-width vectors for numba kernels.

Only generic LLVM operations are emitted, so one kernel becomes AVX-512, AVX2 or NEON code. Vectors
take the usual operators, with a scalar standing for a vector full of it; integer lanes wrap.
Loads and stores are unchecked unless NUMBA_BOUNDSCHECK=1.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# (builder, numba type of a lane, operands...) -> LLVM value
Emit = Callable[..., Any]
FEATURES = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
PAIRED_PRODUCTS = "+avx2" in FEATURES  # x86 multiplies and adds neighbouring lanes in one step; Arm does not


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}x{lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _shuffle(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    order = list(lanes)
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    )


def _call(builder: Any, name: str, returns: Any, *operands: Any) -> Any:
    kind = operands[0].type
    declared = ir.FunctionType(returns, [operand.type for operand in operands])
    suffix = f"v{kind.count}{kind.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, declared, f"llvm.{name}.{suffix}"), operands
    )


def _spread(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    """`value` as a `vector`, repeating it if it is a scalar."""
    if isinstance(given, Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), None)
    lane = context.cast(builder, value, given, vector.dtype)
    return _shuffle(
        builder, builder.insert_element(empty, lane, cgutils.int32_t(0)), empty, [0] * vector.lanes
    )


def _common(*operands: Any) -> Vector | None:
    """The one vector type among operands that are otherwise numbers."""
    vectors = {operand for operand in operands if not isinstance(operand, types.Number)}
    vector = vectors.pop() if len(vectors) == 1 else None
    return vector if isinstance(vector, Vector) else None


def _is_float(dtype: Any) -> bool:
    return isinstance(dtype, types.Float)


def _sign(dtype: Any) -> str:
    return "f" if _is_float(dtype) else "s" if dtype.signed else "u"


# Memory


def _address(
    context: Any, builder: Any, kind: Any, array: Any, index_type: Any, index: Any, lanes: int
) -> Any:
    pieces = (
        zip(cgutils.unpack_tuple(builder, index), index_type, strict=True)
        if isinstance(index_type, types.BaseTuple)
        else [(index, index_type)]
    )
    at = [context.cast(builder, value, given, types.intp) for value, given in pieces]
    view = context.make_array(kind)(context, builder, array)
    if config.BOUNDSCHECK:
        shape = cgutils.unpack_tuple(builder, view.shape)
        last = builder.add(at[-1], cgutils.intp_t(lanes - 1))
        for position, length in [*zip(at, shape, strict=True), (last, shape[-1])]:
            cgutils.do_boundscheck(context, builder, position, length)
    pointer = cgutils.get_item_pointer(context, builder, kind, view, at)
    return builder.bitcast(pointer, context.get_value_type(Vector(kind.dtype, lanes)).as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` values of a C-ordered array, from `index` along its last axis."""
    if not isinstance(lanes, types.IntegerLiteral) or array.layout != "C":
        return None

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        at = _address(context, builder, array, values[0], index, values[1], lanes.literal_value)
        return builder.load(at, align=1)

    return Vector(array.dtype, lanes.literal_value)(array, index, lanes), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    if array.dtype != vector.dtype or array.layout != "C" or not array.mutable:
        return None

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        at = _address(context, builder, array, values[0], index, values[1], vector.lanes)
        builder.store(values[2], at, align=1)

    return types.none(array, index, vector), emit


@intrinsic(prefer_literal=True)
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """A vector full of `value`, which sets its type."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = Vector(types.unliteral(value), lanes.literal_value)
    return vector(value, lanes), lambda c, builder, _, values: _spread(c, builder, values[0], value, vector)


# Lane by lane


def _lower_lanewise(emit: Emit) -> Emit:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _common(*signature.args)
        assert vector is not None
        spread = (
            _spread(context, builder, *pair, vector) for pair in zip(values, signature.args, strict=True)
        )
        return emit(builder, vector.dtype, *spread)

    return lower


def _lanewise(emit: Emit) -> Any:
    @intrinsic
    def operation(_: Any, first: Any, second: Any) -> Any:
        vector = _common(first, second)
        return vector and (vector(first, second), _lower_lanewise(emit))

    return operation


def _define_operator(operations: Iterable[Any], emit: Emit, *, compares: bool = False) -> None:
    def typer(first: Any, second: Any) -> Any:
        vector = _common(first, second)
        return Vector(types.boolean, vector.lanes) if vector and compares else vector

    for operation in operations:
        type_callable(operation)(lambda _: typer)
        for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(operation, *operands)(_lower_lanewise(emit))


def _arithmetic(name: str) -> Emit:
    """Only `multiply_add` fuses, so that every build and processor rounds alike."""
    return lambda builder, dtype, a, b: getattr(builder, "f" * _is_float(dtype) + name)(a, b)


def _comparison(symbol: str) -> Emit:
    methods = {"f": "fcmp_ordered", "s": "icmp_signed", "u": "icmp_unsigned"}
    return lambda builder, dtype, a, b: getattr(builder, methods[_sign(dtype)])(symbol, a, b)


def _extreme(symbol: str) -> Emit:
    return lambda builder, dtype, a, b: builder.select(_comparison(symbol)(builder, dtype, a, b), a, b)


def _add_saturating(builder: Any, dtype: Any, a: Any, b: Any) -> Any:
    return _call(builder, f"{_sign(dtype)}add.sat", a.type, a, b)


def _average(builder: Any, dtype: Any, a: Any, b: Any) -> Any:
    wide = ir.VectorType(ir.IntType(2 * dtype.bitwidth), a.type.count)
    one = ir.Constant(wide, 1)
    total = builder.add(builder.add(builder.zext(a, wide), builder.zext(b, wide)), one)
    return builder.trunc(builder.lshr(total, one), a.type)


_define_operator((operator.add, operator.iadd), _arithmetic("add"))
_define_operator((operator.sub, operator.isub), _arithmetic("sub"))
_define_operator((operator.mul, operator.imul), _arithmetic("mul"))
_define_operator((operator.truediv,), _arithmetic("div"))
_define_operator((operator.and_, operator.iand), lambda builder, _, a, b: builder.and_(a, b))
_define_operator((operator.or_,), lambda builder, _, a, b: builder.or_(a, b))
_define_operator((operator.xor,), lambda builder, _, a, b: builder.xor(a, b))
_define_operator((operator.lshift,), lambda builder, _, a, b: builder.shl(a, b))
_define_operator(
    (operator.rshift,), lambda builder, t, a, b: (builder.ashr if t.signed else builder.lshr)(a, b)
)
for _symbol, _operation in {"<": operator.lt, "<=": operator.le, ">": operator.gt, "==": operator.eq}.items():
    _define_operator((_operation,), _comparison(_symbol), compares=True)

type_callable(abs)(lambda _: lambda value: _common(value))


@lower_builtin(abs, Vector)
def _absolute(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    if _is_float(signature.args[0].dtype):
        return _call(builder, "fabs", values[0].type, *values)
    return _call(builder, "abs", values[0].type, *values, cgutils.false_bit)


minimum = _lanewise(_extreme("<"))
maximum = _lanewise(_extreme(">"))
add_saturating = _lanewise(_add_saturating)
average = _lanewise(_average)  # of unsigned lanes, rounded up


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    vector = _common(chosen, otherwise)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        assert vector is not None
        sides = (_spread(context, builder, values[i], signature.args[i], vector) for i in (1, 2))
        return builder.select(values[0], *sides)

    return vector and (vector(mask, chosen, otherwise), emit)


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, addend: Any) -> Any:
    """``first * second + addend``, rounded once on any processor since 2013."""

    def emit(builder: Any, _: Any, *operands: Any) -> Any:
        return _call(builder, "fmuladd", operands[0].type, *operands)

    return addend(first, second, addend), _lower_lanewise(emit)


@intrinsic
def square_root(_: Any, vector: Any) -> Any:
    return vector(vector), lambda _, builder, __, values: _call(builder, "sqrt", values[0].type, *values)


@intrinsic
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Each lane as another type, as `astype` does it: floats truncate and must fit an int32."""
    old, new = vector.dtype, dtype.instance_type
    result = Vector(new, vector.lanes)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        def resize(value: Any, to: Any, signed: bool) -> Any:
            if to.element.width < value.type.element.width:
                return builder.trunc(value, to)
            return (builder.sext if signed else builder.zext)(value, to)

        target, words = context.get_value_type(result), ir.VectorType(ir.IntType(32), vector.lanes)
        if _is_float(old):
            return resize(builder.fptosi(values[0], words), target, True)
        signed = getattr(old, "signed", False)
        if _is_float(new):
            return builder.sitofp(resize(values[0], words, signed), target)
        return resize(values[0], target, signed)

    return result(vector, dtype), emit


def _fenced(builder: Any, value: Any) -> Any:
    """`value` behind a free fence, which keeps the optimiser from rewriting what x86's back end looks for."""
    floats = ir.VectorType(ir.FloatType(), value.type.count * value.type.element.width // 32)
    fence = _call(builder, "arithmetic.fence", floats, builder.bitcast(value, floats))
    return builder.bitcast(fence, value.type)


def _halves(builder: Any, value: Any) -> list[Any]:
    """Each lane's low half, and its high half."""
    lanes = value.type.count
    value = builder.bitcast(value, ir.VectorType(ir.IntType(value.type.element.width // 2), 2 * lanes))
    return [_shuffle(builder, value, value, range(start, 2 * lanes, 2)) for start in (0, 1)]


def _paired_products(
    builder: Any, first: list[Any], second: list[Any], widen_first: Any, bits: int = 32
) -> Any:
    wide = ir.VectorType(ir.IntType(bits), first[0].type.count)
    low, high = (
        builder.mul(widen_first(a, wide), builder.sext(b, wide)) for a, b in zip(first, second, strict=True)
    )
    return builder.add(low, high)


@intrinsic
def dot_words(_: Any, vector: Any, word: Any) -> Any:
    """Treat each int32 lane, and one int32 `word`, as two int16. Gives each lane's two-term dot product."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if PAIRED_PRODUCTS:
            spread = _spread(context, builder, values[1], word, vector)
            first, second = (_halves(builder, _fenced(builder, value)) for value in (values[0], spread))
            return _fenced(builder, _paired_products(builder, first, second, builder.sext))
        both = builder.bitcast(values[1], ir.VectorType(ir.IntType(16), 2))
        second = [_shuffle(builder, both, both, [half] * vector.lanes) for half in (0, 1)]
        return _paired_products(builder, _halves(builder, values[0]), second, builder.sext)

    return vector(vector, word), emit


@intrinsic
def dot_bytes(_: Any, stored: Any, signed: Any) -> Any:
    """Treat each uint16 lane as two bytes. Gives each lane's two-term dot product, which must fit an int16.

    The second vector's bytes are signed. With `PAIRED_PRODUCTS` the first's are unsigned, and it is one
    instruction, unless an operand is the same throughout a loop. Arm multiplies only bytes of one kind.
    """

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        if not PAIRED_PRODUCTS:
            second = [_fenced(builder, half) for half in _halves(builder, values[1])]
            return _paired_products(builder, _halves(builder, values[0]), second, builder.sext, 16)
        first, second = (_halves(builder, _fenced(builder, value)) for value in values)
        total = _paired_products(builder, first, second, builder.zext)
        words = total.type
        total = _call(builder, "smax", words, total, ir.Constant(words, -32768))
        return builder.trunc(_call(builder, "smin", words, total, ir.Constant(words, 32767)), values[0].type)

    return stored(stored, signed), emit


# Across lanes


@intrinsic
def smallest(_: Any, vector: Any) -> Any:
    """The least of unsigned lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.umin", values[0].type.element, *values)

    return vector.dtype(vector), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of float lanes, a power of two in number, in an order that is the same everywhere."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        value = values[0]
        while (half := value.type.count // 2) > 0:
            value = builder.fadd(*(_shuffle(builder, value, value, range(s, s + half)) for s in (0, half)))
        return builder.extract_element(value, cgutils.int32_t(0))

    return vector.dtype(vector), emit


@intrinsic
def first_true(_: Any, mask: Any) -> Any:
    """The index of the first true lane among at most 64, or their number if there is none."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(mask.lanes))
        return builder.zext(builder.cttz(bits, cgutils.false_bit), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic(prefer_literal=True)
def window(_: Any, first: Any, second: Any, start: Any) -> Any:
    """One vector's worth of lanes, from `start` in the two laid end to end."""
    if not isinstance(start, types.IntegerLiteral):
        return None
    lanes = range(start.literal_value, start.literal_value + first.lanes)
    return first(first, second, start), lambda _, builder, __, v: _shuffle(builder, v[0], v[1], lanes)


@intrinsic(prefer_literal=True)
def every(_: Any, vector: Any, start: Any, step: Any) -> Any:
    """``vector[start::step]``."""
    if not (isinstance(start, types.IntegerLiteral) and isinstance(step, types.IntegerLiteral)):
        return None
    lanes = range(start.literal_value, vector.lanes, step.literal_value)
    result = Vector(vector.dtype, len(lanes))
    return result(vector, start, step), lambda _, builder, __, v: _shuffle(builder, v[0], v[0], lanes)


@intrinsic
def interleave(_: Any, even: Any, odd: Any) -> Any:
    """Lanes taken from the two in turn."""
    lanes = [lane + side * even.lanes for lane in range(even.lanes) for side in (0, 1)]
    return Vector(even.dtype, len(lanes))(even, odd), lambda _, builder, __, v: _shuffle(
        builder, v[0], v[1], lanes
    )
