from dependency_explorer import Explorer, Joint, Observation


def test_the_same_drawer_opens_any_number_of_times():
    explorer = Explorer([Joint("key", 0.0, 3.14), Joint("drawer", 0.0, 0.3)], seed=0)
    for _ in range(8):
        at, attempts = {"key": 0.0, "drawer": 0.0}, 0
        while action := explorer.ask_to_open("drawer", 0.3, at):
            moved = action.joint == "key" or 1 <= at["key"] <= 1.8
            explorer.tell(Observation(action.joint, dict(at), moved))
            at[action.joint] = action.target if moved else at[action.joint]
            attempts += 1
        assert explorer.stop_reason == "opened"
    assert attempts == 2
