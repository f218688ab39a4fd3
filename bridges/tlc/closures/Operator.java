/** A definition that has a frame of its own. It learns which arguments it needs, and whether its results recur. */
final class Operator {
    private static final int TRIAL = 256;
    private static final int REMEMBERED = 4096;
    private static final int FEWEST = 16;
    private static final int REST = 100_000;

    /** How many calls there have been: a clock that does not depend on the machine. */
    static long calls;

    static final class Argument {
        private final Code code;
        private final Object[] frame;
        private Datum value;

        Argument(Code code, Object[] frame) {
            this.code = code;
            this.frame = frame;
        }

        Datum value() {
            return value != null ? value : (value = code.run(frame));
        }
    }

    final Scope.Frame frame = new Scope.Frame();
    Code body;
    private final boolean isConstant;
    private int capacity = REMEMBERED;
    private long[] keys;
    private Datum[] results;
    private int asked;
    private int found;
    private int resting;

    Operator(boolean isConstant) {
        this.isConstant = isConstant;
    }

    Code call(Code[] arguments) {
        return new Call(arguments);
    }

    /** Forgets its results, and remembers half as many from now on. Not while it is being called. */
    void shed() {
        capacity = Math.max(capacity / 2, FEWEST);
        keys = null;
        results = null;
    }

    private Datum remembered(Object[] inner, long key) {
        if (resting > 0) {
            resting--;
            return body.run(inner);
        }
        if (keys == null) {
            keys = new long[capacity];
            results = new Datum[capacity];
        }
        if (++asked == REMEMBERED) {
            resting = found < asked / 5 ? REST : 0;
            asked = found = 0;
        }
        int index = (int) key & (capacity - 1);
        if (keys[index] == key && results[index] != null) {
            found++;
            return results[index];
        }
        Datum result = body.run(inner);
        keys[index] = key;
        return results[index] = result;
    }

    private final class Call implements Code {
        private final Code[] arguments;
        private final int[] needed;
        private int trials;

        Call(Code[] arguments) {
            this.arguments = arguments;
            needed = new int[arguments.length];
        }

        @Override
        public Datum run(Object[] outer) {
            calls++;
            Object[] inner = new Object[frame.size];
            boolean isKnown = isConstant;
            long key = 0;
            for (int i = 0; i < arguments.length; i++) {
                Object argument = inner[i] = passed(i, outer);
                if (argument instanceof Datum) {
                    key = Datum.mix(key, ((Datum) argument).id);
                } else {
                    isKnown = false;
                }
            }
            if (trials < TRIAL) {
                Datum result = body.run(inner);
                trials++;
                for (int i = 0; i < arguments.length; i++) {
                    needed[i] += inner[i] instanceof Datum ? 1 : 0;
                }
                return result;
            }
            return isKnown ? remembered(inner, key) : body.run(inner);
        }

        /** An argument is evaluated only if it is needed. One that nearly always is, is tried at once. */
        private Object passed(int index, Object[] outer) {
            Code code = arguments[index];
            Object held = code instanceof Bound ? outer[((Bound) code).slot] : code instanceof Kept ? outer[((Kept) code).slot] : null;
            if (held instanceof Datum) {
                return held;
            }
            if (needed[index] > TRIAL * 7 / 8 || (code instanceof Constant && ((Constant) code).isKnown())) {
                try {
                    return code.run(outer);
                } catch (Datum.NoValue | Datum.Unsupported perhapsUnneeded) {
                    needed[index] = 0;
                }
            }
            return new Argument(code, outer);
        }
    }
}
