"""A pytest plug-in that puts bplg before SciPy's own back end, in every thread, and counts its answers."""

import scipy.fft

import bplg


class Counted:
    __ua_domain__ = bplg.fft.__ua_domain__
    answered = 0
    declined = 0

    @classmethod
    def __ua_function__(cls, method, args, kwargs):
        result = bplg.fft.__ua_function__(method, args, kwargs)
        cls.declined += result is NotImplemented
        cls.answered += result is not NotImplemented
        return result


def pytest_configure():
    scipy.fft.register_backend(Counted)


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"bplg answered {Counted.answered} calls and declined {Counted.declined}")
