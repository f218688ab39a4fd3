import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One CPU's steps from a call to its end, with the objects that they have to do with. */
final class Operation {
    final List<Machine.Move> moves;
    /** The objects that it leaves changed. */
    final Set<Long> footprint = new HashSet<>();
    /** Those that it puts into some set, as it does a lock that it takes. Each step's come after those of the steps before. */
    final List<Set<Long>> takings = new ArrayList<>();

    Operation(Trail start, Trail end) {
        moves = end.movesSince(start);
        for (int i = 0; i < end.move.state.length; i++) {
            noteChanged(start.move.state[i], end.move.state[i]);
        }
        Set<Long> known = new HashSet<>();
        Datum[] before = start.move.state;
        for (Machine.Move move : moves) {
            Set<Long> taken = new HashSet<>();
            for (int i = 0; i < before.length; i++) {
                noteTaken(before[i], move.state[i], taken);
            }
            taken.removeIf(object -> !known.add(object));
            if (!taken.isEmpty()) {
                takings.add(taken);
            }
            before = move.state;
        }
    }

    /** Each two objects, of which it takes the first at an earlier step. */
    List<List<Long>> orders() {
        List<List<Long>> orders = new ArrayList<>();
        for (int later = 1; later < takings.size(); later++) {
            for (Set<Long> earlier : takings.subList(0, later)) {
                for (long second : takings.get(later)) {
                    earlier.forEach(first -> orders.add(List.of(first, second)));
                }
            }
        }
        return orders;
    }

    private void noteChanged(Datum before, Datum after) {
        if (before.id == after.id || !(before instanceof Datum.Mapping && after instanceof Datum.Mapping)) {
            return;
        }
        for (Datum side : List.of(before, after)) {
            for (Datum key : side.mapping().keys) {
                Datum old = before.mapping().get(key, Datum.Members.NONE);
                Datum now = after.mapping().get(key, Datum.Members.NONE);
                if (Facts.isField(key)) {
                    noteChanged(old, now);
                } else if (old.id != now.id) {
                    footprint.add(key.id);
                }
            }
        }
    }

    private static void noteTaken(Datum before, Datum after, Set<Long> taken) {
        if (before.id != after.id && after instanceof Datum.Members) {
            for (Datum member : after.items()) {
                if ((Facts.isName(member) || Facts.isNumeral(member)) && !(before instanceof Datum.Members && before.has(member))) {
                    taken.add(member.id);
                }
            }
        } else if (before.id != after.id && after instanceof Datum.Mapping) {
            for (Datum key : after.mapping().keys) {
                noteTaken(before instanceof Datum.Mapping ? before.get(key, Datum.Members.NONE) : Datum.Members.NONE, after.at(key), taken);
            }
        }
    }
}
