import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.SemanticNode;

/** What the local names mean at one place in a model, and whether that place is primed. */
final class Scope {
    static final class Frame {
        int size;
    }

    /** A value in a slot; or else an expression or an operator, with the scope in which it stands. */
    static final class Meaning {
        final SemanticNode node;
        Scope scope;
        Code code;
        /** The slot that keeps the expression's value, if it has one. */
        int kept = -1;

        Meaning(SemanticNode node, Scope scope) {
            this.node = node;
            this.scope = scope;
        }

        static Meaning of(Code code) {
            Meaning meaning = new Meaning(null, null);
            meaning.code = code;
            return meaning;
        }
    }

    final Frame frame;
    final boolean isPrimed;
    private final Scope outer;
    private final Object name;
    private final Meaning meaning;

    Scope(Frame frame) {
        this(frame, false, null, null, null);
    }

    private Scope(Frame frame, boolean isPrimed, Scope outer, Object name, Meaning meaning) {
        this.frame = frame;
        this.isPrimed = isPrimed;
        this.outer = outer;
        this.name = name;
        this.meaning = meaning;
    }

    Scope with(Object name, Meaning meaning) {
        return new Scope(frame, isPrimed, this, name, meaning);
    }

    Scope primed(boolean primed) {
        return primed == isPrimed ? this : new Scope(frame, primed, this, null, null);
    }

    /** That of a module's own definitions, in the same frame. */
    Scope bare() {
        return new Scope(frame).primed(isPrimed);
    }

    Meaning find(Object wanted) {
        Scope scope = this;
        while (scope != null && scope.name != wanted) {
            scope = scope.outer;
        }
        return scope == null ? null : scope.meaning;
    }

    /** The parser's level of an expression leaves out that of the parameters in it. */
    int levelOf(SemanticNode node) {
        int level = ((LevelNode) node).getLevel();
        for (Object parameter : ((LevelNode) node).getLevelParams()) {
            Meaning meant = find(parameter);
            level = meant == null || meant.node == null ? level : Math.max(level, meant.scope.levelOf(meant.node));
        }
        return level;
    }

    boolean readsNextState(SemanticNode node) {
        return levelOf(node) >= (isPrimed ? LevelConstants.VariableLevel : LevelConstants.ActionLevel);
    }
}
