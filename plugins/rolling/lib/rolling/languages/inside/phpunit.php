<?php
// Gives PHPUnit its flags as it starts, however deep in scripts that is.
if (getenv('ROLLING_PHPUNIT') && preg_match('/phpunit(\.phar)?$/', $_SERVER['argv'][0] ?? '')) {
    $_SERVER['argv'] = array_merge(
        preg_grep('/^--stop-on-/', $_SERVER['argv'], PREG_GREP_INVERT),
        ['--do-not-cache-result', '--log-junit', getenv('ROLLING_PHPUNIT')]
    );
    // It reports only at the end, so a test that calls exit(0) would look like a silent success.
    file_put_contents(getenv('ROLLING_PHPUNIT'), '<testsuites/>');
    // A runner that a test starts is not ours.
    putenv('ROLLING_PHPUNIT');
    unset($_SERVER['ROLLING_PHPUNIT'], $_ENV['ROLLING_PHPUNIT']);
}
