import threading

from engine.report.blocks import Paragraph


def test_old_results_are_veiled_until_slow_new_ones_arrive(user):
    user.open_example("maryland")
    tab, finish = user.tab("Cut Scores"), threading.Event()
    tab.show_live(lambda _: [Paragraph(f"Finished: {finish.wait(30)}")])
    assert not tab.veil.isVisible()
    user.qtbot.waitUntil(tab.veil.isVisible)
    assert tab.veil.size() == tab.output.scroller.size()
    finish.set()
    user.settle()
    assert (tab.veil.isVisible(), user.text(tab).strip()) == (False, "Finished: True")
