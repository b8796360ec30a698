;;; Stack sampling for MIT Scheme.  Loading this file defines
;;; with-stack-sampling and sample-stack, and starts a recording if the
;;; environment variable HEAPCENSUS is set.

(if (not (environment-bound? system-global-environment 'heapcensus:environment))
    (let ((folder (directory-pathname (current-load-pathname)))
          (private (extend-top-level-environment system-global-environment)))
      (environment-define private 'folder folder)
      (parameterize ((param:suppress-loading-message? #t))
        (load (merge-pathnames "adapter.com" folder) private))
      (environment-define system-global-environment
                          'heapcensus:environment private)
      (for-each (lambda (name)
                  (environment-define system-global-environment name
                                      (environment-lookup private name)))
                '(with-stack-sampling sample-stack))))
