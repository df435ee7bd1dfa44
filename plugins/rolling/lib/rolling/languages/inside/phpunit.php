<?php
// Gives PHPUnit, Pest or ParaTest our flags as it starts, however deep in scripts that is.
(function () {
    $report = getenv('ROLLING_PHPUNIT');
    $given = $_SERVER['argv'] ?? [''];
    if ($report === false || !preg_match('/(phpunit|pest|paratest)(\.phar)?$/', $given[0], $program)) {
        return;
    }

    // These stop early, pick tests by what has changed or failed, or rewrite snapshots.
    $unwanted = '/^--(stop-on-.*|bail|dirty|retry|cache-result|update-snapshots)$/';
    $words = [];
    foreach ($given as $word) {
        if (!preg_match($unwanted, $word)) {
            $words[] = $word;
        } elseif (end($words) === '-d') {
            array_pop($words);
        }
    }
    putenv('UPDATE_SNAPSHOTS');
    if ($program[1] === 'pest' && !in_array('--ci', $words)) {
        $words[] = '--ci'; // which makes it pass over an `->only()`
    }
    if ($program[1] !== 'paratest' && !array_intersect(['--parallel', '-p'], $words)) {
        $words[] = '--do-not-cache-result';
    }

    // The report is empty if the run is read for another runner's results.
    if ($report !== '') {
        array_push($words, '--log-junit', $report, ...json_decode(getenv('ROLLING_PHPUNIT_WORDS')));
        // It reports only at the end, so a test that calls exit(0) would look like a silent success.
        file_put_contents($report, '<testsuites/>');
    }
    $_SERVER['argv'] = $GLOBALS['argv'] = $words;
    $_SERVER['argc'] = $GLOBALS['argc'] = count($words);

    // A runner that a test starts is not ours.
    putenv('ROLLING_PHPUNIT');
    unset($_SERVER['ROLLING_PHPUNIT'], $_ENV['ROLLING_PHPUNIT']);
})();
