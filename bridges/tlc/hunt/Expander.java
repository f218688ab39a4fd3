import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** Tries every kind of step from a start or a state that taught something, and chases the steps that each makes possible. */
final class Expander {
    private static final int CHASE = 8;

    /** A start, with those of its steps that have not been chased. */
    private static final class Opening {
        final Trail start;
        final Set<Datum> kinds = new HashSet<>();
        List<Machine.Move> moves;
        Set<Long> calls;

        Opening(Trail start) {
            this.start = start;
        }
    }

    private final Ground ground;
    private final Splicer splicer;
    private final SplittableRandom random;
    private final List<Opening> unchased;
    /** One is made at each turn, or a model with many calls would keep the other tactics waiting. */
    private final Deque<Runnable> dueChases = new ArrayDeque<>();
    /** For each kind of step, the kinds that it has made possible, and how often it was chased. */
    private final Map<Datum, Set<Datum>> sequels = new HashMap<>();
    private final Map<Datum, Integer> chases = new HashMap<>();

    Expander(Ground ground, Splicer splicer) {
        this.ground = ground;
        this.splicer = splicer;
        random = ground.random;
        unchased = ground.starts.stream().map(Opening::new).collect(Collectors.toList());
    }

    /** False if no state is waiting. */
    boolean expand() {
        if (!dueChases.isEmpty()) {
            dueChases.removeFirst().run();
            return true;
        }
        if (!unchased.isEmpty() && random.nextInt(3) == 0) {
            chaseFromStart();
            return true;
        }
        int tier = random.nextInt(4) == 0 ? Ground.TIERS - 1 : 0;
        if (ground.archive.unexpanded.get(0).isEmpty() && random.nextInt(4) == 0) {
            ground.archive.unexpanded.get(0).add(ground.somewhere());
        }
        for (int tries = 0; ground.archive.unexpanded.get(tier).isEmpty(); tier = (tier + 1) % Ground.TIERS) {
            if (++tries > Ground.TIERS) {
                return false;
            }
        }
        List<Trail> waiting = ground.archive.unexpanded.get(tier);
        int index = random.nextInt(waiting.size());
        int other = random.nextInt(waiting.size());
        index = waiting.get(other).length < waiting.get(index).length ? other : index;
        Ground.Sighting from = ground.sight(waiting.get(index));
        waiting.set(index, waiting.get(waiting.size() - 1));
        waiting.remove(waiting.size() - 1);
        List<Machine.Move> moves = ground.movesFrom(from.trail, ground.selection.of(null, Tactics.BREADTH));
        Set<Long> calls = moves.stream().map(Machine.Move::call).collect(Collectors.toSet());
        for (Machine.Move move : ground.thinned(moves)) {
            Ground.Sighting to = ground.follow(from, move);
            if (isWorthChasing(to)) {
                dueChases.add(() -> chase(to, calls, CHASE, false));
            }
        }
        return true;
    }

    /** What an attack's first step does has mostly been seen from another start, and so is not new. */
    private void chaseFromStart() {
        int index = random.nextInt(unchased.size());
        Opening opening = unchased.get(index);
        Ground.Sighting from = ground.sight(opening.start);
        if (opening.moves == null) {
            opening.moves = ground.movesFrom(opening.start, ground.selection.of(null, Tactics.BREADTH));
            opening.calls = opening.moves.stream().map(Machine.Move::call).collect(Collectors.toSet());
        }
        for (int count = 0; count < Tactics.BREADTH && !opening.moves.isEmpty(); count++) {
            Machine.Move move = opening.moves.remove(random.nextInt(opening.moves.size()));
            Ground.Sighting to = ground.follow(from, move);
            boolean isFirstOfKind = opening.kinds.add(move.kind);
            dueChases.add(() -> chase(to, opening.calls, CHASE, isFirstOfKind));
        }
        if (opening.moves.isEmpty()) {
            unchased.remove(index);
        }
    }

    private boolean isWorthChasing(Ground.Sighting sighting) {
        return sighting.tier < Ground.TIERS || random.nextDouble() < 2 * ground.rarity(sighting.trail.move.kind) - 0.5;
    }

    /**
     * Takes the steps that the last one made possible, for as long as they teach something or are rare.
     * Unless it looks `anew`, it mostly tries only the kinds that such a step has made possible before.
     */
    private void chase(Ground.Sighting from, Set<Long> possibleBefore, int left, boolean anew) {
        Set<Datum> kinds = sequels.computeIfAbsent(from.trail.move.kind, kind -> new HashSet<>());
        boolean isLearning = random.nextInt(1 + chases.merge(from.trail.move.kind, 1, Integer::sum)) < 3 || anew;
        if (left == 0 || (kinds.isEmpty() && !isLearning)) {
            return;
        }
        List<Machine.Move> moves = ground.movesFrom(from.trail, ground.selection.of(isLearning ? null : kinds, Tactics.BREADTH));
        Set<Long> calls = new HashSet<>(possibleBefore);
        moves.removeIf(move -> !calls.add(move.call()));
        Ground.Sighting best = null;
        double highest = 0;
        moves.forEach(move -> kinds.add(move.kind));
        for (Machine.Move move : ground.thinned(moves)) {
            Ground.Sighting to = ground.follow(from, move);
            double interest = (1 + random.nextDouble()) * (1 + Ground.TIERS - to.tier) * ground.rarity(move.kind) * (splicer.isHonest(from.trail.move.kind, move.kind) ? 3 : 1);
            best = interest > highest ? to : best;
            highest = Math.max(highest, interest);
        }
        if (best != null && isWorthChasing(best)) {
            chase(best, calls, left - 1, false);
        }
    }
}
