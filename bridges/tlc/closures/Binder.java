import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.SemanticNode;

/** The bound variables of a quantifier or a constructor. */
final class Binder {
    /** That of its body. */
    final Scope scope;
    final Code[] sets;
    final int[] slots;

    Binder(Expressions compiler, SemanticNode node, Scope outer) {
        OpApplNode application = (OpApplNode) node;
        List<Code> ranges = new ArrayList<>();
        List<Integer> taken = new ArrayList<>();
        Scope inner = outer;
        for (int bound = 0; bound < application.getBdedQuantBounds().length; bound++) {
            Code set = compiler.value(application.getBdedQuantBounds()[bound], outer);
            FormalParamNode[] names = application.getBdedQuantSymbolLists()[bound];
            boolean isTuple = application.isBdedQuantATuple()[bound];
            for (int i = 0; i < names.length; i++) {
                if (!isTuple || i == 0) {
                    ranges.add(set);
                    taken.add(outer.frame.size++);
                }
                Code whole = new Code.Bound(taken.get(taken.size() - 1));
                Datum index = Datum.Num.of(i + 1);
                inner = inner.with(names[i], Scope.Meaning.of(isTuple ? frame -> whole.run(frame).mapping().at(index) : whole));
            }
        }
        scope = inner;
        sets = ranges.toArray(new Code[0]);
        slots = taken.stream().mapToInt(slot -> slot).toArray();
        compiler.dependencies++;
    }

    /** Gives the variables each of their values in turn, until `stops`. True if it has. */
    boolean any(Object[] frame, BooleanSupplier stops) {
        Datum[][] ranges = new Datum[sets.length][];
        for (int i = 0; i < sets.length; i++) {
            ranges[i] = sets[i].run(frame).items();
        }
        return any(frame, ranges, 0, stops);
    }

    private boolean any(Object[] frame, Datum[][] ranges, int index, BooleanSupplier stops) {
        for (Datum item : ranges[index]) {
            frame[slots[index]] = item;
            if (index + 1 == ranges.length ? stops.getAsBoolean() : any(frame, ranges, index + 1, stops)) {
                return true;
            }
        }
        return false;
    }

    /** The argument of a function at the variables' present values. */
    Datum argument(Object[] frame) {
        Datum[] values = new Datum[slots.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = (Datum) frame[slots[i]];
        }
        return values.length == 1 ? values[0] : Datum.Mapping.sequence(values);
    }
}
