(define (fib n)
  (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))

(define (count-down n)
  (if (> n 0) (count-down (- n 1)) n))

(define (main)
  (list (fib 15) (count-down 1000000)))

(with-stack-sampling 1 main)
