import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Shortens a trail until no step, no two steps and no stretch of steps can be left out of it. */
final class Shrinker {
    private static final long CALLS_FOR_DROPPING = 60_000_000;
    private static final long CALLS_FOR_SEARCHING = 4_000_000;

    private final Ground ground;
    private final String invariant;
    private final long limit = Operator.calls + CALLS_FOR_DROPPING;
    private Trail best;

    private Shrinker(Ground ground, Trail trail) {
        this.ground = ground;
        invariant = trail.broken;
        best = trail;
    }

    static Trail shrunk(Ground ground, Trail trail) {
        Shrinker shrinker = new Shrinker(ground, trail);
        ground.selection.isThorough = false;
        while (shrinker.dropSome() || shrinker.startElsewhere() || shrinker.searchAgain()) {
            shrinker.best.broken = trail.broken;
        }
        return shrinker.best;
    }

    private boolean isBroken(Trail trail) {
        return invariant.equals(Ground.DEADLOCK) ? ground.isDeadlocked(trail) : ground.brokenAmong(List.of(invariant), trail) != null;
    }

    private boolean dropSome() {
        Trail start = best.start();
        List<Machine.Move> moves = best.movesSince(start);
        for (int size = moves.size(); size > 0; size = size > 4 ? size / 2 : size - 1) {
            for (int from = moves.size() - size; from >= 0; from--) {
                List<Machine.Move> fewer = new ArrayList<>(moves);
                fewer.subList(from, from + size).clear();
                if (improves(start, fewer)) {
                    return true;
                }
            }
        }
        for (int second = 2; second < moves.size(); second++) {
            for (int first = 0; first < second - 1; first++) {
                List<Machine.Move> fewer = new ArrayList<>(moves);
                fewer.remove(second);
                fewer.remove(first);
                if (improves(start, fewer)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean startElsewhere() {
        List<Machine.Move> moves = best.movesSince(best.start());
        return ground.starts.stream().limit(32).anyMatch(start -> start != best.start() && improves(start, moves));
    }

    /** Makes each call that still changes the state. */
    private boolean improves(Trail start, List<Machine.Move> calls) {
        Trail trail = start;
        for (int i = 0; i < calls.size() && Operator.calls < limit && !isBroken(trail); i++) {
            Machine.Move call = calls.get(i);
            Trail from = trail;
            trail = ground.machine.movesFrom(from.move.state, ground.selection.of(Set.of(call.kind), Integer.MAX_VALUE)).stream()
                    .filter(move -> move.call() == call.call())
                    .max((a, b) -> likeness(a, call) - likeness(b, call)).map(move -> new Trail(from, move)).orElse(from);
        }
        return takes(trail);
    }

    /** Several steps may have one label, or none. */
    private static int likeness(Machine.Move move, Machine.Move call) {
        int same = move.label.id == call.label.id ? 1 : 0;
        for (int i = 0; i < move.state.length; i++) {
            same += move.state[i].id == call.state[i].id ? 1 : 0;
        }
        return same;
    }

    private boolean takes(Trail trail) {
        boolean isShorter = trail.length < best.length
                || (trail.length == best.length && trail.movesSince(null).size() < best.movesSince(null).size());
        if (isShorter && isBroken(trail)) {
            best = trail;
            return true;
        }
        return false;
    }

    /** Breadth first with the kinds of step that it has, since other arguments may need fewer. */
    private boolean searchAgain() {
        Set<Datum> kinds = best.movesSince(best.start()).stream().map(move -> move.kind).collect(Collectors.toSet());
        Deque<Trail> open = new ArrayDeque<>(List.of(best.start()));
        Prints seen = new Prints(22);
        for (long end = Operator.calls + CALLS_FOR_SEARCHING; !open.isEmpty() && Operator.calls < Math.min(end, limit); ) {
            Trail from = open.removeFirst();
            if (from.length + 1 >= best.length) {
                return false;
            }
            for (Machine.Move move : ground.machine.movesFrom(from.move.state, ground.selection.of(kinds, Integer.MAX_VALUE))) {
                Trail trail = new Trail(from, move);
                Operator.calls += 50;
                if (seen.add(ground.factsOf(trail).print) && open.add(trail) && takes(trail)) {
                    return true;
                }
            }
        }
        return false;
    }
}
