"""Jupyter's own kernel tests."""

import unittest
from unittest import mock

import jupyter_kernel_test

PATIENCE_SECONDS = jupyter_kernel_test.TIMEOUT = 120


class CupolaKernelTests(jupyter_kernel_test.KernelTests):
    kernel_name = "cupola"
    language_name = "typescript"
    file_extension = ".ts"
    code_hello_world = "console.log('hello, world')"
    code_stderr = "console.error('oops')"
    code_generate_error = "throw new Error('oops')"
    code_execute_result = [{"code": "1 + 2", "result": "3"}, {"code": "cp.arange(3) * 2", "result": "array([0, 2, 4])"}]
    code_display_data = [
        {"code": "display({ 'text/html': '<b>x</b>' }, { raw: true })", "mime": "text/html"},
        {"code": "display(plot.line([1, 2], [3, 4]))", "mime": "application/vnd.vegalite.v5+json"},
    ]
    completion_samples = [{"text": "cp.linalg.sol", "matches": {"solve"}}]
    complete_code_samples = ["1", "const a = cp.ones(3)", "function f() {\n}"]
    incomplete_code_samples = ["function f() {", "cp.sum(a,", "`text"]
    invalid_code_samples = ["1 +* 2"]
    code_inspect_sample = "cp.sum"
    code_page_something = "cp.sum?"
    code_clear_output = "display.clear()"
    code_history_pattern = "1 +*"
    supported_history_operations = ("tail", "range", "search")

    # The suite takes a tenth of a second of silence for the end of the messages, which a busy machine belies.
    def flush_channels(self):
        marker = self.kc.kernel_info()
        while self.kc.get_shell_msg(timeout=PATIENCE_SECONDS)["parent_header"].get("msg_id") != marker:
            pass
        while True:
            message = self.kc.get_iopub_msg(timeout=PATIENCE_SECONDS)
            if message["parent_header"].get("msg_id") == marker and message["content"]["execution_state"] == "idle":
                return

    def execute_helper(self, code, timeout=None, **options):
        channel = self.kc.iopub_channel
        get_msg = channel.get_msg
        with mock.patch.object(channel, "get_msg", lambda timeout: get_msg(timeout=PATIENCE_SECONDS)):
            return super().execute_helper(code, timeout=PATIENCE_SECONDS, **options)


class CupolaWelcomeTests(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "cupola"
    support_iopub_welcome = True


if __name__ == "__main__":
    unittest.main(verbosity=2)
