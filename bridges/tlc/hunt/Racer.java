import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Where steps name their CPU: learns whole operations, and runs one at each point within another. */
final class Racer {
    private static final int BREADTH = 128;
    private static final int LONGEST = 16;
    private static final int TRIES = 4;
    private static final int CANDIDATES = 64;
    private static final int MOST_PLACES = 24;

    /** The operations that succeed from one state, by kind. */
    private static final class Place {
        final Trail trail;
        final Map<Datum, List<Operation>> operations = new LinkedHashMap<>();
        final Set<Long> known = new HashSet<>();
        /** For two objects, one operation of each kind that takes them in that order, though it be refused. */
        final Map<List<Long>, Map<Datum, Operation>> takers = new HashMap<>();
        int lessons;

        Place(Trail trail) {
            this.trail = trail;
        }
    }

    private final Ground ground;
    private final List<Place> places = new ArrayList<>();
    private final Map<List<Object>, Integer> raced = new HashMap<>();

    Racer(Ground ground) {
        this.ground = ground;
        ground.starts.stream().limit(MOST_PLACES).forEach(start -> places.add(new Place(start)));
    }

    boolean applies() {
        return !ground.openers.isEmpty();
    }

    void race() {
        Place place = ground.any(places);
        List<Datum> openers = new ArrayList<>(ground.openers);
        if (place.lessons < openers.size() || place.operations.isEmpty() || ground.random.nextInt(3) == 0) {
            learn(place, openers.get(place.lessons++ % openers.size()));
            return;
        }
        Operation[] pair = null;
        for (int i = 0; i < CANDIDATES; i++) {
            Operation[] other = {anyOperation(place), anyOperation(place)};
            pair = pair == null || staleness(other) < staleness(pair) ? other : pair;
        }
        raced.merge(signature(pair), 1, Integer::sum);
        interleave(place, pair[0].moves, pair[1].moves);
    }

    private static List<Object> signature(Operation[] pair) {
        long shared = pair[0].footprint.stream().filter(pair[1].footprint::contains).count();
        return List.of(pair[0].moves.get(0).kind, pair[0].moves.size(), pair[1].moves.get(0).kind, pair[1].moves.size(), shared);
    }

    /** Least for two that change one object, and of a sort that has seldom been raced. */
    private int staleness(Operation[] pair) {
        int times = pair[0].moves.size() < 2 ? Short.MAX_VALUE : raced.getOrDefault(signature(pair), 0);
        return Collections.disjoint(pair[0].footprint, pair[1].footprint) ? 4 * times + 2 : times;
    }

    private void interleave(Place place, List<Machine.Move> first, List<Machine.Move> second) {
        Ground.Sighting at = begun(ground.sight(place.trail), first.get(0), null);
        Datum actor = at == null ? null : at.trail.move.actor();
        for (int done = 1; at != null && done < first.size(); at = continued(at, actor, first.get(done++))) {
            Ground.Sighting rival = begun(at, second.get(0), actor);
            if (rival != null) {
                Datum other = rival.trail.move.actor();
                // The rival may have waited for it.
                finished(finished(finished(rival, other, second, 1), actor, first, done), other, second, second.size());
            }
        }
    }

    private Operation anyOperation(Place place) {
        return ground.any(ground.any(new ArrayList<>(place.operations.values())));
    }

    private void learn(Place place, Datum kind) {
        Ground.Sighting start = ground.sight(place.trail);
        List<Machine.Move> moves = ground.movesFrom(place.trail, ground.selection.of(Set.of(kind), BREADTH));
        moves.removeIf(move -> move.actor() == null);
        for (int tries = 0; tries < TRIES && !moves.isEmpty(); tries++) {
            Machine.Move move = moves.remove(ground.random.nextInt(moves.size()));
            Trail end = finished(ground.follow(start, move), move.actor(), List.of(), 0).trail;
            Operation operation = new Operation(place.trail, end);
            raceWithContrary(place, kind, operation);
            if (!end.move.isRefusal() && place.known.add(Datum.mix(move.call(), end.move.call()))) {
                place.operations.computeIfAbsent(kind, unseen -> new ArrayList<>()).add(operation);
                if (places.size() < MOST_PLACES && place.lessons > 2 * ground.openers.size()) {
                    places.add(new Place(end));
                }
            }
        }
    }

    /** Two that take the same objects in opposite orders may wait for each other. */
    private void raceWithContrary(Place place, Datum kind, Operation operation) {
        for (List<Long> order : operation.orders()) {
            if (place.takers.computeIfAbsent(order, unseen -> new LinkedHashMap<>()).putIfAbsent(kind, operation) == null) {
                for (Operation contrary : place.takers.getOrDefault(List.of(order.get(1), order.get(0)), Map.of()).values()) {
                    interleave(place, operation.moves, contrary.moves);
                }
            }
        }
    }

    /** The same first step, on any CPU but one. Null if there is none. */
    private Ground.Sighting begun(Ground.Sighting at, Machine.Move model, Datum busy) {
        for (boolean exactly : new boolean[] {true, false}) {
            for (Machine.Move move : ground.movesFrom(at.trail, ground.selection.like(model, exactly, BREADTH))) {
                if (move.call() == model.call() && move.actor() != null && (busy == null || move.actor().id != busy.id)) {
                    return ground.follow(at, move);
                }
            }
        }
        return null;
    }

    private Ground.Sighting finished(Ground.Sighting from, Datum actor, List<Machine.Move> model, int done) {
        Ground.Sighting at = from;
        for (int step = done; step < done + LONGEST; step++) {
            Ground.Sighting next = continued(at, actor, step < model.size() ? model.get(step) : null);
            if (next == null) {
                break;
            }
            at = next;
        }
        return at;
    }

    /** That CPU's next step: the model's if it can, and otherwise one that is no refusal. Null if it has none. */
    private Ground.Sighting continued(Ground.Sighting at, Datum actor, Machine.Move model) {
        Map<Integer, List<Machine.Move>> ranks = ground.movesFrom(at.trail, ground.selection.underWay(BREADTH)).stream()
                .filter(move -> move.actor() != null && move.actor().id == actor.id)
                .collect(Collectors.groupingBy(move -> model != null && move.call() == model.call() ? 0 : move.isRefusal() ? 2 : 1,
                        HashMap::new, Collectors.toList()));
        return ranks.keySet().stream().min(Integer::compare).map(rank -> ground.follow(at, ground.any(ranks.get(rank)))).orElse(null);
    }
}
