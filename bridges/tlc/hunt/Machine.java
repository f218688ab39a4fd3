import java.util.List;

/** A model under one set of bounds, as a search sees it. A state has the variables in the order of `variables`. */
interface Machine {
    /** A step, and the state that it reaches. */
    final class Move {
        static final Datum ACTION = Datum.Word.of("action");
        private static final Datum ARGS = Datum.Word.of("args");
        static final Datum FAILED = Datum.Word.of("failed");
        private static final Datum CPU = Datum.Word.of("cpu");
        private static final Datum NOBODY = Datum.Word.of("");
        private static final Datum SETUP = Datum.Word.of("setup");

        final Datum[] state;
        /** What it announced: a record, which may be empty. */
        final Datum.Mapping label;
        /** The command of which it is a step, or else its action. */
        final Datum kind;

        Move(Datum[] state, Datum.Mapping label, Datum kind) {
            this.state = state;
            this.label = label;
            this.kind = kind != null ? kind : action();
        }

        Datum action() {
            return label.get(ACTION, Datum.Word.FALSE);
        }

        /** The CPU that takes it, or null. */
        Datum actor() {
            Datum args = label.get(ARGS, null);
            Datum cpu = label.get(CPU, args instanceof Datum.Mapping ? args.mapping().get(CPU, null) : null);
            return cpu == NOBODY ? null : cpu;
        }

        boolean isRefusal() {
            return label.get(FAILED, Datum.Members.NONE).items().length > 0;
        }

        boolean isSetUp() {
            return label.get(SETUP, null) == Datum.Word.TRUE;
        }

        Datum arguments() {
            return label.get(ARGS, label);
        }

        /** Equal for the same call in another state. */
        long call() {
            return Datum.mix(action().id, arguments().id);
        }
    }

    List<String> variables();

    List<Move> initial();

    /** The steps that change the state, or those of them that `selection` picks. It is told of all that were tried. */
    List<Move> movesFrom(Datum[] state, Selection selection);

    boolean holds(String invariant, Datum[] state);

    /** How many branches have been taken so far. */
    int branchesTaken();

    /** Makes do with less memory from now on. */
    default void shed() {}
}
