<?php
// Gives PHPUnit, Pest or ParaTest our flags as it starts, however deep in scripts that is.
(function () {
    $report = getenv('ROLLING_PHPUNIT');
    $arguments = $_SERVER['argv'] ?? [''];
    if ($report === false || !preg_match('/(phpunit|pest|paratest)(\.phar)?$/', $arguments[0], $match)) {
        return;
    }
    $runner = $match[1];

    // These flags stop early, pick tests by what has changed or failed, or rewrite snapshots.
    $unwanted = '/^--(stop-on-.*|bail|dirty|retry|cache-result|update-snapshots)$/';
    $words = [];
    foreach ($arguments as $word) {
        if (!preg_match($unwanted, $word)) {
            $words[] = $word;
        } elseif (end($words) === '-d') {
            array_pop($words); // the flag was given as in `-d --update-snapshots`
        }
    }
    putenv('UPDATE_SNAPSHOTS'); // a name with no value unsets the variable
    if ($runner === 'pest' && !in_array('--ci', $words)) {
        $words[] = '--ci'; // this makes Pest ignore an `->only()`
    }
    $isParallel = $runner === 'paratest' || array_intersect(['--parallel', '-p'], $words);
    if (!$isParallel) {
        $words[] = '--do-not-cache-result';
    }

    // The report has no path if the run is read for another runner's results.
    if ($report !== '') {
        $ourWords = json_decode(getenv('ROLLING_PHPUNIT_WORDS'));
        array_push($words, '--log-junit', $report, ...$ourWords);
        // PHPUnit reports only at the end, so a test that calls exit(0) would look like a success.
        file_put_contents($report, '<testsuites/>');
    }
    $_SERVER['argv'] = $GLOBALS['argv'] = $words;
    $_SERVER['argc'] = $GLOBALS['argc'] = count($words);

    // A runner that a test starts must not get our flags, or write to our report.
    putenv('ROLLING_PHPUNIT');
    unset($_SERVER['ROLLING_PHPUNIT'], $_ENV['ROLLING_PHPUNIT']);
})();
