/** An expression as a closure. A frame holds the parameters, bound variables and LET values of one call. */
interface Code {
    Datum run(Object[] frame);

    interface Test {
        boolean holds(Object[] frame);
    }

    /** Membership, for which a set need not be finite or built. */
    interface Within {
        boolean has(Object[] frame, Datum member);
    }

    /** Calls `then` for each way in which it can be satisfied, with the next state filled in so far. */
    interface Action {
        void run(Object[] frame, Runnable then);
    }

    /** One that depends on nothing, and so is evaluated once. */
    final class Constant implements Code {
        private final Code code;
        private Datum value;

        Constant(Code code) {
            this.code = code;
        }

        static Constant of(Datum value) {
            return new Constant(frame -> value);
        }

        boolean isKnown() {
            return value != null;
        }

        @Override
        public Datum run(Object[] frame) {
            return value != null ? value : (value = code.run(frame));
        }
    }

    /** A value that is in a slot already. */
    final class Bound implements Code {
        final int slot;

        Bound(int slot) {
            this.slot = slot;
        }

        @Override
        public Datum run(Object[] frame) {
            Object held = frame[slot];
            return held instanceof Datum ? (Datum) held : (Datum) (frame[slot] = ((Operator.Argument) held).value());
        }
    }

    /** One that is evaluated when it is first needed, and then kept in a slot. */
    final class Kept implements Code {
        final int slot;
        private final Code code;

        Kept(int slot, Code code) {
            this.slot = slot;
            this.code = code;
        }

        @Override
        public Datum run(Object[] frame) {
            Object held = frame[slot];
            return (Datum) (held != null ? held : (frame[slot] = code.run(frame)));
        }
    }
}
