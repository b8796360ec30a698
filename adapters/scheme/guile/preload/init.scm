;;; Guile loads the first init.scm on its load path as it starts.  `heapcensus
;;; run' puts this folder there, to record a program that does not ask for it.

(let* ((preload (dirname (%search-load-path "init.scm")))
       (folder (dirname preload))
       (users-path (delete preload %load-path)))
  (catch #t
    (lambda ()
      (set! %load-path (cons folder users-path))
      (save-module-excursion
       (lambda () (load-compiled (in-vicinity folder "heapcensus.go")))))
    (lambda (key . details)
      (simple-format (current-error-port)
                     "heapcensus: Guile ~A is not recorded: ~A ~S\n"
                     (version) key details)
      (false-if-exception (delete-file (getenv "HEAPCENSUS_FAILED")))))
  (set! %load-path users-path)
  (and=> (%search-load-path "init.scm") primitive-load))
