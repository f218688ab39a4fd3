import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A behaviour, by its last step. */
final class Trail {
    final Trail before;
    final Machine.Move move;
    /** Its steps after the set-up. */
    final int length;
    /** The invariant that its last state breaks, if any. */
    String broken;
    /** For how many changes it is the shortest way known. */
    int records;
    boolean isPacked;

    Trail(Trail before, Machine.Move move) {
        this.before = before;
        this.move = move;
        length = before == null || move.isSetUp() ? 0 : before.length + 1;
    }

    /** Where its set-up ends. */
    Trail start() {
        Trail trail = this;
        while (trail.length > 0) {
            trail = trail.before;
        }
        return trail;
    }

    List<Machine.Move> movesSince(Trail earlier) {
        List<Machine.Move> moves = new ArrayList<>();
        for (Trail trail = this; trail != earlier; trail = trail.before) {
            moves.add(trail.move);
        }
        Collections.reverse(moves);
        return moves;
    }
}
