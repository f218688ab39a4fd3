import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the calls of one routine in other states. An object that has had to stand in for another goes on doing so. */
final class Mimic {
    private static final int BREADTH = 64;
    /** A word says what a call is to do, and a name or a number only to what. */
    private static final int OTHER_WORD = 8;

    private final Ground ground;
    private final Map<Long, Datum> standIns = new HashMap<>();

    Mimic(Ground ground) {
        this.ground = ground;
    }

    /** The same call if it changes the state, and otherwise the most like it that does. Null if none does. */
    Machine.Move nearest(Trail from, Machine.Move model) {
        return closest(ground.movesLike(from, model, !hasStandIn(model.arguments(), 0), BREADTH), model);
    }

    /** A call of the same kind that differs a little. Null if there is none. */
    Machine.Move varied(Trail from, Machine.Move model) {
        List<Machine.Move> moves = ground.movesLike(from, model, false, BREADTH);
        moves.removeIf(move -> move.call() == model.call() || (moves.size() > 4 && ground.random.nextBoolean()));
        return closest(moves, model);
    }

    private Machine.Move closest(List<Machine.Move> moves, Machine.Move model) {
        Machine.Move best = null;
        double least = Double.MAX_VALUE;
        for (Machine.Move move : moves) {
            double distance = differences(model.arguments(), move.arguments(), 0, false) * (1 + ground.random.nextDouble() / 2) + ground.random.nextDouble() / 2;
            best = distance < least ? move : best;
            least = Math.min(least, distance);
        }
        if (best != null) {
            adopt(model, best);
        }
        return best;
    }

    /** From now on the objects of `move` stand in for those of `model`. */
    void adopt(Machine.Move model, Machine.Move move) {
        differences(model.arguments(), move.arguments(), 0, true);
    }

    /** A name is the same object in any field. A number or a string is so only in fields of one name. */
    private static long identity(Datum scalar, long field) {
        return Facts.isName(scalar) ? scalar.id : Datum.mix(field, scalar.id);
    }

    private boolean hasStandIn(Datum arguments, long field) {
        if (standIns.isEmpty() || !(arguments instanceof Datum.Mapping)) {
            return standIns.containsKey(identity(arguments, field));
        }
        Datum.Mapping fields = arguments.mapping();
        for (int i = 0; i < fields.keys.length; i++) {
            if (hasStandIn(fields.values[i], fields.keys[i].id)) {
                return true;
            }
        }
        return false;
    }

    /** To depart from a stand-in counts double. With `adopts`, each difference becomes one. */
    private int differences(Datum model, Datum other, long field, boolean adopts) {
        if (!(model instanceof Datum.Mapping && other instanceof Datum.Mapping)) {
            if (!Facts.isName(model) && !Facts.isNumeral(model)) {
                return model.id == other.id ? 0 : model instanceof Datum.Word ? OTHER_WORD : 1;
            }
            Datum wanted = standIns.getOrDefault(identity(model, field), model);
            if (adopts && wanted.id != other.id) {
                standIns.put(identity(model, field), other);
            }
            return wanted.id == other.id ? 0 : wanted == model ? 1 : 2;
        }
        int count = 0;
        Datum.Mapping fields = model.mapping();
        for (int i = 0; i < fields.keys.length; i++) {
            Datum counterpart = other.get(fields.keys[i], null);
            count += counterpart == null ? 1 : differences(fields.values[i], counterpart, fields.keys[i].id, adopts);
        }
        for (Datum key : other.mapping().keys) {
            count += model.get(key, null) == null ? 1 : 0;
        }
        return count;
    }
}
